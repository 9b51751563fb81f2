#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace fakefleet {

// Nodes nested in ever wider domains. Level 0 is the nodes, and the top level is one domain that holds everything.
// Domains are numbered from 0 within their level, and of two that tie the lower is taken.
class DomainTree {
 public:
  using Domain = std::uint32_t;

  // `parents[L][D]` is the domain of level L + 1 that holds domain D of level L. The top level is added here.
  DomainTree(std::size_t nodes, std::vector<std::vector<Domain>> parents);

  [[nodiscard]] std::size_t top() const { return parents_.size(); }
  [[nodiscard]] std::size_t SizeOf(std::size_t level) const { return level == top() ? 1 : parents_[level].size(); }
  [[nodiscard]] Domain ParentOf(std::size_t level, Domain domain) const { return parents_[level][domain]; }
  [[nodiscard]] std::span<const Domain> ChildrenOf(std::size_t level, Domain domain) const {
    return children_[level - 1][domain];
  }

 private:
  std::vector<std::vector<Domain>> parents_;
  std::vector<std::vector<std::vector<Domain>>> children_;
};

// So many pods in one domain.
struct DomainShare {
  DomainTree::Domain domain = 0;
  std::int64_t pods = 0;
  bool operator==(const DomainShare&) const = default;
};

// How many pods of one size each domain has room for, and Kueue's way of choosing among them.
class DomainRoom {
 public:
  using Domain = DomainTree::Domain;

  // The tree must outlive it. At first there is no room anywhere.
  explicit DomainRoom(const DomainTree& tree);

  void Set(Domain node, std::int64_t slots);
  [[nodiscard]] std::int64_t In(std::size_t level, Domain domain) const { return slots_[level][domain]; }
  [[nodiscard]] std::int64_t total() const { return slots_.back().front(); }

  // The nodes for `pods` pods, within the tightest domain that holds them all, at the narrowest level from `narrowest`
  // to `widest` that has one. Empty if none has. With the top as `widest`, pods that no lesser domain holds are split.
  [[nodiscard]] std::vector<DomainShare> Fit(std::int64_t pods, std::size_t narrowest, std::size_t widest) const;
  // The nodes for `pods` pods within these distinct domains of one level, which together must hold them. At each level
  // the roomiest are filled in turn, and the tightest that holds the remainder takes it.
  [[nodiscard]] std::vector<DomainShare> Descend(std::int64_t pods, std::size_t level, std::vector<Domain> pool) const;

  bool operator==(const DomainRoom&) const = default;

 private:
  [[nodiscard]] std::vector<DomainShare> Split(std::int64_t pods, std::size_t level, std::vector<Domain>& pool) const;

  const DomainTree* tree_;
  std::vector<std::vector<std::int64_t>> slots_;  // By level, then by domain.
};

}  // namespace fakefleet

#include "sim/policy/placements/domain_tree.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "models/core/check.h"

namespace fakefleet {
namespace {

using Domain = DomainTree::Domain;

std::optional<Domain> Tightest(std::span<const std::int64_t> slots, std::int64_t pods) {
  std::optional<Domain> tightest;
  // As unsigned, a shortfall is larger than any surplus.
  std::uint64_t least_spare = std::numeric_limits<std::int64_t>::max();
  for (Domain domain = 0; domain < slots.size() && least_spare > 0; ++domain) {
    if (const auto spare = static_cast<std::uint64_t>(slots[domain] - pods); spare < least_spare) {
      least_spare = spare;
      tightest = domain;
    }
  }
  return tightest;
}

}  // namespace

DomainTree::DomainTree(std::size_t nodes, std::vector<std::vector<Domain>> parents) : parents_(std::move(parents)) {
  const std::size_t widest =
      parents_.empty() || nodes == 0 ? nodes : std::size_t{std::ranges::max(parents_.back())} + 1;
  parents_.emplace_back(widest, 0);
  for (std::size_t level = 0; level < top(); ++level) {
    std::vector<std::vector<Domain>>& children = children_.emplace_back(SizeOf(level + 1));
    for (Domain domain = 0; domain < SizeOf(level); ++domain) children[ParentOf(level, domain)].push_back(domain);
  }
}

DomainRoom::DomainRoom(const DomainTree& tree) : tree_(&tree) {
  for (std::size_t level = 0; level <= tree.top(); ++level) slots_.emplace_back(tree.SizeOf(level));
}

void DomainRoom::Set(Domain node, std::int64_t slots) {
  const std::int64_t change = slots - std::exchange(slots_.front()[node], slots);
  Domain domain = node;
  for (std::size_t level = 0; change != 0 && level < tree_->top(); ++level) {
    domain = tree_->ParentOf(level, domain);
    slots_[level + 1][domain] += change;
  }
}

std::vector<DomainShare> DomainRoom::Fit(std::int64_t pods, std::size_t narrowest, std::size_t widest) const {
  if (pods == 0 || total() < pods) return {};
  for (std::size_t level = narrowest; level <= widest; ++level) {
    const std::optional<Domain> domain = Tightest(slots_[level], pods);
    if (domain) return level == 0 ? std::vector<DomainShare>{{*domain, pods}} : Descend(pods, level, {*domain});
  }
  return {};
}

std::vector<DomainShare> DomainRoom::Split(std::int64_t pods, std::size_t level, std::vector<Domain>& pool) const {
  const std::vector<std::int64_t>& slots = slots_[level];
  std::erase_if(pool, [&](Domain domain) { return slots[domain] == 0; });
  std::ranges::sort(pool, {}, [&](Domain domain) { return std::pair(-slots[domain], domain); });
  std::vector<DomainShare> shares;
  auto next = pool.begin();
  for (; next != pool.end() && slots[*next] < pods; ++next) {
    shares.push_back({*next, slots[*next]});
    pods -= slots[*next];
  }
  Check(next != pool.end(), "the domains hold the pods that are split over them");
  Domain tightest = *next;
  for (; next != pool.end() && slots[*next] >= pods; ++next) {
    if (slots[*next] < slots[tightest]) tightest = *next;
  }
  shares.push_back({tightest, pods});
  return shares;
}

std::vector<DomainShare> DomainRoom::Descend(std::int64_t pods, std::size_t level, std::vector<Domain> pool) const {
  for (; level > 0; --level) {
    const std::vector<DomainShare> chosen = Split(pods, level, pool);
    pool.clear();
    for (const DomainShare& share : chosen) {
      const std::span<const Domain> children = tree_->ChildrenOf(level, share.domain);
      pool.insert(pool.end(), children.begin(), children.end());
    }
  }
  return Split(pods, 0, pool);
}

}  // namespace fakefleet

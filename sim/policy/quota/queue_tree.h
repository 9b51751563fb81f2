#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/core/ids.h"

namespace fakefleet {

// A queue, or a parent of queues. A cohort is a parent with no quota of its own.
enum class QueueId : std::uint32_t {};

// One queue's quota of one resource in one flavor. Kueue counts in integers and Volcano in floating point.
template <typename Number>
struct TreeQuota {
  std::string_view resource;

  // What the queue states. Without limits it borrows and lends all it can.
  Number nominal = 0;
  std::optional<Number> borrowing_limit, lending_limit;

  // What QueueTree::SumUp works out.
  Number total = 0;       // `nominal`, and what its children lend.
  Number guaranteed = 0;  // The part of `total` that it never lends.
  Number ceiling = 0;     // The most that it could use if all other queues were idle.

  Number usage = 0;  // Of a parent: what its children use beyond their guarantees.
  TreeQuota* parent = nullptr;

  [[nodiscard]] Number UnusedGuarantee() const { return std::max<Number>(0, guaranteed - usage); }
  // How much more it may use now, borrowing included.
  [[nodiscard]] Number Available() const {
    return parent == nullptr ? total - usage : std::min(ceiling - usage, UnusedGuarantee() + parent->Available());
  }
  // A negative amount gives quota back.
  void Use(Number amount) {
    const Number shared_before = std::max(usage, guaranteed);
    usage += amount;
    if (parent != nullptr) parent->Use(std::max(usage, guaranteed) - shared_before);
  }
};

// Queues with parents, to any depth, and their quotas by flavor and resource. There may be several roots.
template <typename Number>
class QueueTree {
 public:
  using Quota = TreeQuota<Number>;
  using Quotas = std::map<std::pair<std::string, std::string>, Quota>;

  QueueId Add(QueueId parent = kNo<QueueId>) {
    const QueueId id = queues_.Add({.parent = parent});
    if (parent != kNo<QueueId>) queues_[parent].children.push_back(id);
    return id;
  }
  [[nodiscard]] std::size_t size() const { return queues_.size(); }
  [[nodiscard]] QueueId ParentOf(QueueId id) const { return queues_[id].parent; }
  [[nodiscard]] std::span<const QueueId> ChildrenOf(QueueId id) const { return queues_[id].children; }
  Quotas& QuotasOf(QueueId id) { return queues_[id].quotas; }

  // It is zero until it is set. The reference stays valid.
  Quota& QuotaOf(QueueId id, const std::string& flavor, const std::string& resource) {
    auto& [key, quota] = *QuotasOf(id).try_emplace({flavor, resource}).first;
    quota.resource = key.second;
    if (ParentOf(id) != kNo<QueueId>) quota.parent = &QuotaOf(ParentOf(id), flavor, resource);
    return quota;
  }

  // Call it after stating quotas. Once quota is in use, only changes that leave every guarantee as it is are allowed.
  void SumUp() {
    constexpr Number kLargestTotal = std::numeric_limits<Number>::max() / 4;  // So that no sum overflows.
    for (Queue& queue : queues_) {
      for (auto& [key, quota] : queue.quotas) quota.total = quota.nominal;
    }
    // Children come after their parents.
    for (std::size_t left = size(); left > 0; --left) {
      for (auto& [key, quota] : QuotasOf(IdAt<QueueId>(left - 1))) {
        if (quota.parent == nullptr) continue;
        const Number lent = std::min(quota.total, quota.lending_limit.value_or(quota.total));
        quota.guaranteed = quota.total - lent;
        quota.parent->total = std::min(kLargestTotal, quota.parent->total + lent);
      }
    }
    for (Queue& queue : queues_) {
      for (auto& [key, quota] : queue.quotas) {
        quota.ceiling = quota.parent == nullptr ? quota.total : quota.guaranteed + quota.parent->ceiling;
        if (quota.borrowing_limit) quota.ceiling = std::min(quota.ceiling, quota.total + *quota.borrowing_limit);
      }
    }
  }

 private:
  struct Queue {
    QueueId parent;
    std::vector<QueueId> children;
    Quotas quotas;
  };

  IdVector<QueueId, Queue> queues_;
};

// Queues that are due some work, each once.
class QueueList {
 public:
  void Add(QueueId id) {
    if (std::exchange(is_listed_.Reach(id), 1) == 0) ids_.push_back(id);
  }
  [[nodiscard]] bool empty() const { return ids_.empty(); }
  // Empties the list. `visit` must not add to it.
  template <typename Visit>
  void Take(Visit visit) {
    for (const QueueId id : ids_) {
      is_listed_[id] = 0;
      visit(id);
    }
    ids_.clear();
  }

 private:
  std::vector<QueueId> ids_;
  IdVector<QueueId, std::uint8_t> is_listed_;
};

}  // namespace fakefleet

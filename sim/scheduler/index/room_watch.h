#pragma once

#include <set>
#include <span>
#include <utility>
#include <vector>

#include "sim/cluster/cluster.h"

namespace fakefleet {

// Tells which of many waiters a node has room for, without asking each. A waiter is filed under one resource that it
// lacked when it was last looked at, by the amount that it needs, and is not looked at again until a node has that.
template <Id Waiter>
class RoomWatch {
 public:
  // The cluster must outlive it.
  explicit RoomWatch(const Cluster& cluster) : cluster_(cluster) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }

  // `needs` must last until Remove.
  void Add(Waiter waiter, std::span<const ResourceAmount> needs) {
    // Devices come last in a shape, and are what a node most often lacks.
    const ResourceAmount watched =
        needs.empty() ? ResourceAmount{ResourceId::kPodsId, Amount{} - kLargestAmount} : needs.back();
    waiters_.Reach(waiter) = {needs, watched};
    files_.Reach(watched.resource).emplace(watched.amount, waiter);
    ++size_;
  }
  void Remove(Waiter waiter) {
    const ResourceAmount watched = waiters_[waiter].watched;
    files_[watched.resource].erase({watched.amount, waiter});
    --size_;
  }

  // Valid until the next call.
  std::span<const Waiter> WithRoomOn(NodeId node) {
    found_.clear();
    for (const ResourceId resource : IdsBelow<ResourceId>(files_.size())) {
      if (files_[resource].empty()) continue;
      const Amount free = cluster_.Free(node, resource);
      for (const auto& [amount, waiter] : files_[resource]) {
        if (amount > free) break;
        found_.push_back(waiter);
      }
    }
    std::erase_if(found_, [&](Waiter waiter) { return Refile(waiter, node); });
    return found_;
  }

 private:
  struct Filed {
    std::span<const ResourceAmount> needs;
    ResourceAmount watched;
  };

  // Under something that the node lacks, if there is any.
  bool Refile(Waiter waiter, NodeId node) {
    Filed& filed = waiters_[waiter];
    for (const ResourceAmount& need : filed.needs) {
      if (need.amount <= cluster_.Free(node, need.resource)) continue;
      auto entry = files_[filed.watched.resource].extract({filed.watched.amount, waiter});
      entry.value().first = need.amount;
      files_.Reach(need.resource).insert(std::move(entry));
      filed.watched = need;
      return true;
    }
    return false;
  }

  const Cluster& cluster_;
  IdVector<Waiter, Filed> waiters_;
  IdVector<ResourceId, std::set<std::pair<Amount, Waiter>>> files_;
  std::vector<Waiter> found_;
  std::size_t size_ = 0;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/scenario/volcano_config.h"
#include "sim/policy/disciplines/volcano/queue_resources.h"
#include "sim/policy/quota/queue_tree.h"

namespace fakefleet {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// One queue's claim on one resource.
struct QueueClaim {
  double weight = 1, cap = 0, guarantee = 0, request = 0;
  double* deserved = nullptr;  // Where the answer goes.
};

// Divides `total` as the proportion plugin does. It reorders and overwrites the claims.
void DivideByWeight(double total, std::span<QueueClaim> claims);

// A queue's place in the order: by priority, and then by the largest part of what it deserves that it holds.
struct QueueRank {
  std::int64_t minus_priority = 0;
  double share = 0;
  QueueId id{};
  auto operator<=>(const QueueRank&) const = default;
};

// A queue's rules, from a Queue object or the Scenario's `queues`, and what its jobs ask for.
struct QueueState {
  std::string name;
  double weight = 1;
  std::int32_t priority = 0;
  std::vector<TreeQuota<double>*> quotas;  // By resource: its guarantee, its capability and what it holds.
  bool reclaimable = true, is_closed = false;
  bool preempts = false, reclaims = false;

  Usage cap;              // Its capability, less what is guaranteed to others. Infinite where nothing narrows it.
  bool has_gate = false;  // Whether its jobs must be enqueued under the cap.
  Usage pending;
  Usage committed;  // The minimums of its running and enqueued jobs.
  std::uint32_t gangs = 0;
};

// The proportion plugin: what each queue holds, asks for and deserves.
class VolcanoQueues {
 public:
  VolcanoQueues(const PolicyContext& context, const VolcanoScheduler& scheduler);

  [[nodiscard]] QueueResources& resources() { return resources_; }
  [[nodiscard]] std::span<const QueueId> ids() const { return tree_.ChildrenOf(root_); }
  [[nodiscard]] std::size_t size() const { return tree_.size(); }
  QueueState& operator[](QueueId id) { return queues_[id]; }
  // kNo if there is none of that name. If no queues are stated, every name is the default queue's.
  [[nodiscard]] QueueId Find(std::string_view name) const;
  // False if no queue can ever hold a job back, so that no shares need be worked out.
  [[nodiscard]] bool limits() const { return limits_; }

  // Returns whether any node has changed since the last call.
  bool FollowNodes();
  // Its gangs, or what it holds or asks for, have changed.
  void Touch(QueueId id) {
    if (limits_) touched_.Add(id);
  }
  [[nodiscard]] Usage Allocated(QueueId id) const;
  void Allocate(QueueId id, const Usage& usage, double times);
  // Brings what the queues deserve up to date.
  void Divide();
  // Rises whenever that changes anything.
  [[nodiscard]] std::uint64_t divisions() const { return divisions_; }
  [[nodiscard]] double Deserved(QueueId id, std::size_t r) const { return shares_[r].deserved[id]; }
  [[nodiscard]] Usage Deserved(QueueId id) const;
  // The first resource that `more` asks for and of which `held` and `more` together pass `limit`.
  static std::optional<std::size_t> Shortage(const Usage& held, const Usage& more, const Usage& limit);
  // The same, against what the queue deserves.
  [[nodiscard]] std::optional<std::size_t> BeyondShare(QueueId id, const Usage& held, const Usage& more) const {
    for (std::size_t r = 0; limits_ && r < more.size(); ++r) {
      if (more[r] > 0 && Exceeds(held[r] + more[r], Deserved(id, r))) return r;
    }
    return std::nullopt;
  }
  [[nodiscard]] bool Allows(QueueId id, const Usage& held, const Usage& more) const {
    return !BeyondShare(id, held, more);
  }
  // The same, with what the queue holds now.
  [[nodiscard]] bool Allows(QueueId id, const Usage& more) const {
    for (std::size_t r = 0; limits_ && r < more.size(); ++r) {
      if (more[r] > 0 && Exceeds(queues_[id].quotas[r]->usage + more[r], Deserved(id, r))) return false;
    }
    return true;
  }
  [[nodiscard]] QueueRank RankOf(QueueId id) const;
  // The reclaimable queues that hold more than they deserve, the last in the order first.
  [[nodiscard]] std::vector<QueueId> Overused() const;
  // The largest part of the cluster that this is.
  [[nodiscard]] double DominantShare(const Usage& usage) const;

 private:
  // Of one resource.
  struct Shares {
    IdVector<QueueId, QueueClaim> claims;
    IdVector<QueueId, double> deserved;
    bool is_stale = true;
  };

  void Claim(QueueId id, std::size_t r);
  void CountNodes();
  void AddQueue(QueueState queue, const Usage& capability, const Usage& guarantee);
  void AddObject(const VolcanoQueue& queue);
  void AddQuotas(const QueueQuotas& quotas);

  const VolcanoScheduler& scheduler_;
  QueueResources resources_;
  QueueTree<double> tree_;
  const QueueId root_ = tree_.Add();  // It has what is guaranteed to no queue.
  IdVector<QueueId, QueueState> queues_;
  std::map<std::string, QueueId, std::less<>> by_name_;
  bool are_stated_ = false, limits_ = false, verify_;
  bool nodes_changed_ = false;
  NodeWatch watch_;
  Usage total_;
  QueueList touched_;
  std::vector<Shares> shares_;
  std::vector<QueueClaim> asking_;
  std::uint64_t divisions_ = 0;
};

}  // namespace fakefleet

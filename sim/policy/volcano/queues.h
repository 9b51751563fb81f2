#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/volcano_config.h"
#include "sim/policy/volcano/deserved.h"
#include "sim/policy/volcano/meter.h"

namespace fakefleet {

enum class VolcanoQueueId : std::uint32_t {};

// A queue's rules, from a Queue object or the Scenario's `queues`, and its books.
struct QueueAccount {
  std::string name;
  double weight = 1;
  std::int32_t priority = 0;
  Usage capability, guarantee;
  bool reclaimable = true, is_closed = false;
  bool preempts = false, reclaims = false;

  Usage cap;              // Its capability, less what is guaranteed to others. Infinite where nothing narrows it.
  bool has_gate = false;  // Whether its jobs must be enqueued under the cap.
  Usage allocated, pending;
  Usage committed;  // The minimums of its running and enqueued jobs.
  Usage deserved;
  std::uint32_t gangs = 0;
};

// The proportion plugin: what each queue holds, asks for and deserves.
class VolcanoQueues {
 public:
  VolcanoQueues(const PolicyContext& context, const VolcanoScheduler& scheduler);

  [[nodiscard]] Meter& meter() { return meter_; }
  [[nodiscard]] IdsBelow<VolcanoQueueId> ids() const { return IdsBelow<VolcanoQueueId>(accounts_.size()); }
  QueueAccount& operator[](VolcanoQueueId id) { return accounts_[id]; }
  // kNo if there is none of that name. If no queues are stated, every name is the default queue's.
  [[nodiscard]] VolcanoQueueId Find(std::string_view name) const;
  // False if no queue can ever hold a job back, so that no books need be kept.
  [[nodiscard]] bool limits() const { return limits_; }

  // Returns whether any node has changed since the last call.
  bool FollowNodes();
  // Brings `deserved` up to date.
  void Divide();
  // The first resource that `more` asks for and of which `held` and `more` together pass `limit`.
  static std::optional<std::size_t> Shortage(const Usage& held, const Usage& more, const Usage& limit);
  [[nodiscard]] bool Allows(const QueueAccount& queue, const Usage& held, const Usage& more) const {
    return !limits_ || !Shortage(held, more, queue.deserved);
  }
  // The largest part of what it deserves that it holds.
  static double ShareOf(const QueueAccount& queue);
  // The largest part of the cluster that this is.
  [[nodiscard]] double DominantShare(const Usage& usage) const;

 private:
  void CountNodes();
  void AddQueue(QueueAccount account);
  void AddObject(const VolcanoQueue& queue);
  void AddQuotas(const QueueQuotas& quotas);

  const Cluster& cluster_;
  const VolcanoScheduler& scheduler_;
  Meter meter_;
  IdVector<VolcanoQueueId, QueueAccount> accounts_;
  std::map<std::string, VolcanoQueueId, std::less<>> by_name_;
  bool are_stated_ = false, limits_ = false;
  IdVector<NodeId, NodeKindId> kinds_;
  ChangeLog::Position seen_ = ChangeLog::kUnread;
  Usage total_;
  std::vector<QueueClaim> claims_;
};

}  // namespace fakefleet

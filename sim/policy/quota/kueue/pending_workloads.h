#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "sim/policy/quota/kueue/admitted_workloads.h"
#include "sim/policy/quota/kueue/flavors.h"

namespace fakefleet::kueue {

// Jobs of one queue and priority that ask for the same. If the oldest cannot be admitted, none can.
struct Line {
  Assignments assignments;
  std::int32_t priority = 0;
  std::map<std::uint32_t, GangId> gangs;  // By arrival.

  [[nodiscard]] WorkloadInfo First(QueueId queue) const { return {queue, priority, gangs.begin()->first}; }
};

// How a queue's next job would be admitted.
struct Nomination {
  Line* line = nullptr;
  GangId gang{};
  WorkloadInfo info;
  bool borrows = false;
  std::vector<Assignment*> assignments;  // One of each group.
  std::vector<GangId> victims;
};

// The jobs that wait for quota, queue by queue.
class PendingWorkloads {
 public:
  // All must outlive it.
  PendingWorkloads(const PolicyContext& context, ClusterQueues& queues, FlavorAssigner& assigner,
                   AdmittedWorkloads& admitted)
      : context_(context),
        cluster_queues_(queues),
        assigner_(assigner),
        admitted_(admitted),
        queues_(queues.tree().size()) {}

  // The reference stays valid.
  Line& LineFor(WorkloadInfo info, std::span<const PodId> pods);
  void Insert(Line& line, WorkloadInfo info, GangId id);
  void Erase(Line& line, WorkloadInfo info);
  // Those whose first job may be nominated, in the order in which they are tried.
  [[nodiscard]] std::span<Line* const> LinesOf(QueueId queue) const {
    const std::span<Line* const> lines = queues_[queue].occupied;
    return cluster_queues_[queue].spec->strict_fifo && !lines.empty() ? lines.first(1) : lines;
  }
  // Requires a queue that is not empty.
  [[nodiscard]] GangId HeadOf(QueueId queue) const { return queues_[queue].occupied.front()->gangs.begin()->second; }

  // The first job that can be admitted.
  std::optional<Nomination> Nominate(QueueId queue);
  // How the line's first job could be admitted now.
  std::optional<Nomination> Assess(QueueId queue, Line& line);

 private:
  using Key = std::pair<std::int32_t, std::vector<std::tuple<ShapeId, const TopologyRequest*, std::uint32_t>>>;
  struct Lines {
    std::map<Key, Line> lines;
    std::vector<Line*> occupied;  // In the order of their first jobs.
  };

  Assignment* Pick(WorkloadInfo info, std::vector<Assignment>& assignments);
  void Reorder(Line& line, QueueId queue);

  PolicyContext context_;
  ClusterQueues& cluster_queues_;
  FlavorAssigner& assigner_;
  AdmittedWorkloads& admitted_;
  IdVector<QueueId, Lines> queues_;
  Key sought_;
  Charges charges_;
};

}  // namespace fakefleet::kueue

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "sim/policy/quota/kueue/admitted_workloads.h"
#include "sim/policy/quota/kueue/flavors.h"

namespace fakefleet::kueue {

// Jobs of one queue and priority that ask for the same. If the oldest cannot be admitted, none can.
struct Line {
  Options options;
  std::int32_t priority = 0;
  std::map<std::uint32_t, GangId> gangs;  // By arrival.
};

// How a queue's next job would be admitted.
struct Nomination {
  Line* line = nullptr;
  GangId gang{};
  Standing standing;
  bool borrows = false;
  std::vector<Option*> options;  // One of each group.
  std::vector<GangId> victims;
};

// The order of a cycle: jobs that need not borrow go first, then the more urgent, then the older.
using CycleRank = std::tuple<bool, std::int64_t, std::uint32_t>;
inline CycleRank RankInCycle(bool borrows, std::int32_t priority, std::uint32_t arrival) {
  return {borrows, -std::int64_t{priority}, arrival};
}

inline bool Preempts(const ClusterQueue& queue) {
  return queue.preemption.within_queue != PreemptionRule::kNever ||
         queue.preemption.reclaim_within_cohort != PreemptionRule::kNever;
}

// The jobs that wait for quota, queue by queue.
class WaitingJobs {
 public:
  // All must outlive it.
  WaitingJobs(const PolicyContext& context, QuotaBooks& books, Flavors& flavors, Admissions& admissions)
      : context_(context), books_(books), flavors_(flavors), admissions_(admissions), queues_(books.size()) {}

  // The reference stays valid.
  Line& LineFor(Standing standing, std::span<const PodId> pods);
  void Insert(Line& line, Standing standing, GangId id);
  void Erase(Line& line, Standing standing);
  // Those with jobs, in the order in which they are tried.
  [[nodiscard]] std::span<Line* const> LinesOf(std::size_t queue) const { return queues_[queue].occupied; }
  // Requires a queue that is not empty.
  [[nodiscard]] GangId HeadOf(std::size_t queue) const {
    return queues_[queue].occupied.front()->gangs.begin()->second;
  }

  // The first job that can be admitted. Options that lacked room in this round are passed over.
  std::optional<Nomination> Nominate(std::size_t queue, std::uint64_t round, bool may_preempt);
  std::optional<Nomination> Assess(std::size_t queue, Line& line, std::uint64_t round, bool may_preempt = true);

 private:
  using Key = std::pair<std::int32_t, std::vector<std::tuple<ShapeId, const TopologyRequest*, std::uint32_t>>>;
  struct Queue {
    std::map<Key, Line> lines;
    std::vector<Line*> occupied;  // In the order of their first jobs.
  };

  Option* Pick(Standing standing, std::vector<Option>& options, std::uint64_t round, bool may_preempt);
  void Reorder(Line& line, std::size_t queue);

  PolicyContext context_;
  QuotaBooks& books_;
  Flavors& flavors_;
  Admissions& admissions_;
  std::vector<Queue> queues_;
  Key sought_;
};

}  // namespace fakefleet::kueue

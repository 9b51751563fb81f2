#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/policy/gangs/gang_table.h"
#include "sim/policy/quota/kueue/cluster_queues.h"

namespace fakefleet::kueue {

// What Kueue needs to know of a job to order it.
struct WorkloadInfo {
  QueueId queue{};
  std::int32_t priority = 0;
  std::uint32_t arrival = 0;
};

// More than any cohort has.
inline constexpr std::int64_t kNoLevel = std::numeric_limits<std::int64_t>::max();

// The quota that admitted jobs hold, and which of them a waiting job may evict.
class AdmittedWorkloads {
 public:
  // It must outlive this.
  explicit AdmittedWorkloads(ClusterQueues& queues);

  // Call it for each job before it waits. Returns whether its priority is the lowest yet in a cohort where that changes
  // what LevelsToAdmit says.
  bool Expect(WorkloadInfo info);
  void Add(GangId id, WorkloadInfo info);
  // Returns whether that may have freed some quota.
  bool Recharge(GangId id, const Charges& charges);
  void Remove(GangId id);

  // Jobs whose eviction lets the charges fit, none of them needlessly. Empty if the rules allow no such set.
  std::vector<GangId> VictimsFor(WorkloadInfo preemptor, const Charges& charges);
  // For each charge, a level of its cohort's available quota below which the charges neither fit nor find victims.
  // It depends on no other queue's usage. The result lasts until the next call.
  std::span<const std::int64_t> LevelsToAdmit(WorkloadInfo preemptor, const Charges& charges) const;
  // Whether the job holds quota that a job of that queue wants and cannot have. Another queue's must have borrowed it.
  [[nodiscard]] bool Holds(GangId id, const Charges& wanted, QueueId queue) const;

 private:
  using Order = std::pair<std::int32_t, std::int64_t>;  // Lower priority first, then the more recently admitted.
  using Ranking = std::map<Order, GangId>;
  struct Held {
    WorkloadInfo info;
    std::optional<Ranking::iterator> in_queue, in_cohort;
    Charges charges;
  };
  struct Cohort {
    bool reclaims = false;
    Ranking admitted;  // Kept only if some queue reclaims.
    std::int32_t lowest_priority = std::numeric_limits<std::int32_t>::max();
  };

  // Calls `bool visit(GangId)` on the preemption candidates in the preemptor's own queue, until that returns false.
  template <typename Visit>
  void ForEachCandidateInQueue(WorkloadInfo preemptor, Visit visit) const;
  // The first job from `from` on, of another queue and a priority below `limit`, that has borrowed what is wanted.
  [[nodiscard]] Ranking::const_iterator NextBorrower(QueueId queue, const Charges& wanted, std::int64_t limit,
                                                     Ranking::const_iterator from) const;
  // Takes borrowers below `limit` and then `own` until the charges fit, and gives back those that were not needed.
  std::vector<GangId> MinimalPreemptions(QueueId queue, const Charges& charges, std::int64_t limit,
                                         const std::vector<GangId>& own, bool may_borrow);

  ClusterQueues& queues_;
  IdVector<GangId, Held> held_;
  IdVector<QueueId, Ranking> by_queue_;  // Kept only for queues that preempt their own.
  IdVector<QueueId, Cohort> cohorts_;
  mutable std::vector<std::int64_t> levels_;
  std::int64_t admissions_ = 0;
};

}  // namespace fakefleet::kueue

#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sim/policy/quota/kueue/pending_workloads.h"

namespace fakefleet::kueue {

// Kueue's scheduling cycles. In a cycle each queue nominates one job, its head, by the usage at the cycle's start. The
// heads then take their turns: those that need not borrow first, then the more urgent, then the older.
//
// A cohort may have hundreds of queues, and little quota to spare. So queues are grouped by what their jobs need of the
// cohort, and a cycle asks only the groups whose need is met.
class Cycles {
 public:
  // All must outlive it. With `verify`, it checks each cycle by asking the other queues too.
  Cycles(ClusterQueues& queues, PendingWorkloads& pending, const AdmittedWorkloads& admitted, bool verify);

  // The queue's jobs or usage have changed.
  void NoteChange(QueueId queue) { changed_.Add(queue); }
  // The same, and it may now have a job to nominate.
  void Retry(QueueId queue);
  // The same, and it has released quota, so the inadmissible workloads of its whole cohort are tried again.
  void RetryCohort(QueueId queue);
  [[nodiscard]] bool IsDue() const { return !due_.empty(); }
  // One cycle of the cohorts that are due. `admit` gets each head that can still be admitted at its turn.
  void Run(const std::function<void(const Nomination&)>& admit);

 private:
  // What a cohort must have available for a job to fit or to find victims: every charge of some assignment, in every
  // resource group. It depends only on the job's own queue.
  struct Term {
    const Quota* of_cohort = nullptr;
    std::int64_t level = 0;
    bool ends_assignment = false, ends_group = false;
    auto operator<=>(const Term&) const = default;
  };
  using Need = std::vector<Term>;
  using Needs = std::map<Need, std::set<QueueId>>;

  struct CohortState {
    Needs needs;
    std::uint64_t releases = 0;
  };
  struct QueueState {
    std::vector<Needs::iterator> needs;
    std::uint64_t asked_in = 0;                    // A cycle.
    std::optional<std::uint64_t> inadmissible_at;  // Its cohort's releases when it last had no job to nominate.
  };

  static bool IsMet(const Need& need);
  CohortState& CohortOf(QueueId queue) { return cohorts_[queues_[queue].cohort]; }
  bool FindNeed(QueueId queue, const Line& line, Need& need) const;
  void Regroup(QueueId queue);
  void Ask(QueueId queue);
  void AskCohort(QueueId id);

  ClusterQueues& queues_;
  PendingWorkloads& pending_;
  const AdmittedWorkloads& admitted_;
  bool verify_;
  IdVector<QueueId, CohortState> cohorts_;
  IdVector<QueueId, QueueState> states_;
  QueueList changed_, due_;  // Queues, and cohorts.
  std::uint64_t cycle_ = 0;
  std::vector<Nomination> heads_;
  Need need_;
  std::vector<Needs::iterator> needs_before_;
};

}  // namespace fakefleet::kueue

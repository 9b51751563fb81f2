#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/control/admission/quota_book.h"
#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// One key of a quota, of which some pods need more than is free.
struct QuotaLack {
  QuotaBook::Counter counter;  // As it stood then.
  Amount needed;
};

// Pods of one role of one job that do not exist, because the API server refuses them.
struct RefusedPods {
  JobId job{};  // The one that was submitted, and not one of its groups.
  PodSeriesId series{};
  const Role* role = nullptr;
  std::vector<std::uint32_t> replicas;  // One for each pod; never empty.
  std::string example, message;         // NAMESPACE/NAME of the first, and the API server's answer to it.
  bool is_retried = false;              // A bare pod is not.
  bool has_flaw = false;                // No amount of free quota would admit them.
  // Of all these pods together: now, or for a bare pod when it was refused. Empty if they have a flaw, or if there is
  // room by now and only the controller's backoff is left.
  std::vector<QuotaLack> lacks;
};

// The API server's admission of pods, and the controllers' retries. A retry that must fail is never simulated: jobs
// sleep until their quota has room, and then wake at the time that their backoff would have reached.
class ApiAdmission : private PodObserver {
 public:
  ApiAdmission(const RunContext& context, PodObservers& observers);

  void Connect(Discipline& discipline) { discipline_ = &discipline; }
  // `retry` has a group's controller create the pods that the group lacks.
  void RetryBy(std::function<void(JobId)> retry) { retry_ = std::move(retry); }

  // Ask just before creating a pod. After a refusal its group is retried once that can succeed.
  bool Admits(JobId group, PodSeriesId series, std::uint32_t replica) {
    return !book_ || Decide(group, series, replica, !IsSuspended(group, series));
  }
  // The pods of a suspended job only stand for those to come, and meet the quota when a queue lets the job in. If this
  // returns false, the pod must go as if it had never been.
  bool AdmitsOnResume(PodId id);
  void OnJobEnded(JobId id) {
    if (counts_ended_pods_) ScheduleDeletion(id);
  }

  // In the order in which their jobs were submitted. Ask between instants.
  [[nodiscard]] std::vector<RefusedPods> Refused() const;
  // The pods that use any of these keys.
  [[nodiscard]] std::vector<PodId> HoldersOf(std::span<const QuotaLack> lacks) const;
  // What a job lacks for all these pods of its own, and for those that it creates only after them.
  [[nodiscard]] std::vector<QuotaLack> LacksOfJob(std::span<const RefusedPods> refused) const;
  // Of every key of every quota.
  [[nodiscard]] std::span<const QuotaBook::Counter> use() const {
    return book_ ? std::span(book_->counters()) : std::span<const QuotaBook::Counter>();
  }
  // At the end of the run.
  void WarnOfSplitJobs() const;
  // Adds up the pods afresh, and checks that no retry is overlooked. For `--verify`.
  void Audit() const;

 private:
  using Key = std::pair<std::uint32_t, PodSeriesId>;  // The serial number of the whole job, and one of its roles.
  using Need = std::map<std::size_t, Amount>;         // By counter.
  using JobCopy = std::pair<JobSeriesId, std::uint32_t>;
  using Line = std::set<std::pair<SimTime, Key>>;
  // From a role's first refusal until a pod of its job ends while none is refused. It has one event.
  struct Spell {
    JobId job{};
    std::map<std::uint32_t, JobId> groups;  // That lack such pods, by serial number.
    std::string message;                    // The first.
    std::vector<QuotaLack> lacks;           // Only of a bare pod.
    bool waits_for_room = false;
    Backoff backoff;  // `first` is the delay after the next refusal. 0: it is retried as soon as there is room.
    // Once its retries have settled to one in each `period`, only their phase is kept, so that they need no upkeep.
    Duration period{};
    SimTime due{};
  };

  [[nodiscard]] bool IsRetried(PodSeriesId series) const;
  [[nodiscard]] bool IsSuspended(JobId group, PodSeriesId series) const;
  [[nodiscard]] bool IsActive(JobId id, std::uint32_t serial) const;
  [[nodiscard]] JobId WholeOf(JobId group) const;
  [[nodiscard]] auto SpellsOf(JobId whole) {
    const std::uint32_t serial = context_.jobs[whole].serial;
    return std::pair(spells_.lower_bound({serial, {}}), spells_.lower_bound({serial + 1, {}}));
  }
  bool Decide(JobId group, PodSeriesId series, std::uint32_t replica, bool meets_quota);
  void Refuse(JobId group, PodSeriesId series, std::uint32_t replica);
  void Withdraw(Key key, std::uint32_t group_serial);
  void Charge(PodId id, bool meets_quota);
  void OnPodCreated(PodId id) override;
  void OnPodGone(PodId id, PodPhase phase) override;
  void AddNeed(PodSeriesId series, std::int64_t pods, Need& need) const;
  [[nodiscard]] std::vector<QuotaLack> Lacks(const Need& need) const;

  // ended_pods.cc
  void KeepEnded(PodSeriesId series, std::uint32_t copy);
  void ScheduleDeletion(JobId id);
  void WaitForDeletion();
  bool DeleteWhatIsDue();

  // retries.cc
  void Enqueue(Key key, SimTime due);
  void Dequeue(Key key);
  [[nodiscard]] std::pair<SimTime, Key> NextIn(const Line& line, Duration period) const;
  void WakeSoon();
  bool RetryWhatIsDue();

  RunContext context_;
  mutable std::optional<QuotaBook> book_;  // Absent without any rules. Questions fill its caches.
  Discipline* discipline_ = nullptr;
  std::function<void(JobId)> retry_;
  IdVector<PodId, std::uint8_t> is_charged_;
  IdVector<PodSeriesId, std::uint8_t> is_prepaid_;  // A dump's pod counts from before the first instant.
  std::map<Key, Spell> spells_;
  // The spells that wait for room, by charge and period, in the order of `due`.
  std::map<std::pair<ChargeId, Duration>, Line> lines_;
  bool counts_ended_pods_ = false;
  std::map<JobCopy, std::vector<ChargeId>> ended_pods_;  // Of the jobs that have a ttl.
  std::multimap<SimTime, JobCopy> deletions_;
  SimTime awaited_deletion_ = kNever;
  TimerKind room_is_freed_{}, retry_is_due_{}, ttl_passes_{}, awaited_ttl_passes_{};
  bool is_waking_ = false;
  SimTime next_retry_ = kNever;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "sim/control/arrivals/arrivals.h"
#include "sim/control/controllers/node_eligibility.h"
#include "sim/control/pod_lifecycle.h"
#include "sim/control/work/work.h"
#include "sim/ledger/job_statistics.h"

namespace fakefleet {

// The controllers of every kind of workload, as one mechanism: it submits jobs, keeps their pods in being as their
// style demands, and ends them. Its parts are in four files: jobs.cc (a job's course), replacement.cc (lost pods),
// members.cc (jobs whose pods work alone) and dumps.cc (what exists before the run).
class Jobs : public PodOwner {
 public:
  Jobs(const RunContext& context, PodLifecycle& lifecycle);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;

  void OnPodRunning(PodId pod) override;
  void OnPodStopping(PodId pod, bool was_running) override;
  void OnPodCrashing(PodId pod, bool was_running) override;
  void OnPodStopped(PodId pod) override;
  void OnCardsShared(NodeId node, DeviceSetId devices) override { work_.Repace(node, devices); }
  void OnNodeChanged(NodeId node) override;
  void Requeue(JobId id, MessageId why) override;
  void DeletePods(JobId id, MessageId why) override;

  [[nodiscard]] std::uint64_t submitted() const { return statistics_.submitted(); }
  [[nodiscard]] std::uint64_t closed() const { return statistics_.closed(); }
  [[nodiscard]] OpenJobs open() const { return statistics_.open(); }  // After Close.
  [[nodiscard]] std::optional<std::uint64_t> total() const { return arrivals_.total(); }

  // Writes the rows of the jobs and pods that are left, and the metrics of all.
  void Close(Metrics& metrics);

 private:
  // What a parent knows of its members.
  struct Family {
    std::map<std::uint32_t, JobId> members;  // By replica; for kPerNode that is the node.
    std::uint32_t next_replica = 0, succeeded = 0, failed = 0, never_ran = 0;
    std::vector<std::uint32_t> successes_by_rule;
    std::set<NodeId> nodes;
    std::set<RackId> racks;
  };

  [[nodiscard]] const JobTemplate& TemplateOf(const Job& job) const { return *context_.catalog[job.series].job; }
  [[nodiscard]] SimTime now() const { return context_.loop.now(); }
  [[nodiscard]] static bool HasMembers(const JobTemplate& job) {
    return job.style != JobStyle::kPod && job.style != JobStyle::kTraining;
  }
  // A timer for a job that does nothing once the job has ended.
  TimerKind RegisterForJobs(Stage stage, void (Jobs::*action)(JobId));
  void Post(Duration later, TimerKind kind, JobId id);

  void Submit(const JobArrival& arrival);
  JobId Open(const JobArrival& arrival);
  void Populate(JobId id);
  void FillSeats(JobId id);
  void Seat(JobId id, std::uint32_t seat, PodSeriesId series, std::uint32_t replica, const PodHistory& history);
  void Queue(JobId id, const PodTemplate& pod);
  void WatchPartialStart(JobId id);
  void Start(JobId id);
  void Unseat(PodId pod, PodPhase phase, bool is_whole_job);
  void Succeed(JobId id);
  void MissDeadline(JobId id);
  void Fail(JobId id, std::string_view reason, std::string_view message);
  void End(JobId id, PodPhase state, MessageId why);
  [[nodiscard]] bool IsOneRow(const Job& job) const;
  void Record(JobId id, PodPhase state);
  void Remove(JobId id);

  [[nodiscard]] bool RequeuesWhole(const Job& job, const Pod& lost) const;
  [[nodiscard]] LossAction ActionFor(const Pod& lost) const;
  [[nodiscard]] const Role* RoleThatMindsDeletion(const Job& job) const;
  void Vacate(JobId id, MessageId why);
  void ReplaceDeleted(JobId id);
  void CountRestartsInPlace(JobId id);
  void DeleteRest(Job& job);
  void Replace(JobId id, const Role& role, PodEnd end, LossAction action);
  void Restart(JobId id);

  void AddMembers(JobId parent);
  JobId AddMember(JobId parent, std::uint32_t replica);
  void OnMemberStarted(const Job& member, bool is_first_time);
  void OnMemberSucceeded(JobId parent, std::uint32_t replica);
  void CountSuccess(JobId parent, std::uint32_t replica);
  void FailIndex(JobId member);

  void OpenOwners();
  void Adopt(const JobArrival& arrival);
  void RecordFinishedPod(const JobArrival& arrival);

  RunContext context_;
  PodLifecycle& lifecycle_;
  Arrivals arrivals_;
  JobStatistics statistics_;
  Work work_;
  TimerKind jobs_arrive_, deadline_passes_, backoff_ends_, adoption_ends_, next_is_due_, deletion_is_seen_,
      partial_start_lasts_, restarts_run_out_;
  std::uint32_t opened_ = 0;
  std::map<JobId, Family> families_;
  std::map<JobId, NodeEligibility> daemons_;
  std::map<JobSeriesId, JobId> owners_;  // Of adopted pods.
  std::uint64_t succeeded_before_ = 0, failed_before_ = 0;
};

}  // namespace fakefleet

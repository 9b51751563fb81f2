#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "sim/control/arrivals/arrivals.h"
#include "sim/control/controllers/group_set.h"
#include "sim/control/controllers/job_results.h"
#include "sim/control/pod_lifecycle.h"
#include "sim/control/work/work.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {

// The controller of every kind of workload. It knows no kinds: it creates pods, replaces them and ends jobs by the
// rules in each job's JobTemplate.
class JobController : public PodOwner {
 public:
  JobController(const RunContext& context, PodLifecycle& lifecycle);
  JobController(const JobController&) = delete;
  JobController& operator=(const JobController&) = delete;

  void OnPodRunning(PodId pod) override;
  void OnPodStopping(PodId pod, bool was_running) override;
  void OnPodCrashing(PodId pod, bool was_running) override;
  void OnPodHalted(PodId pod) override;
  void OnPodStopped(PodId pod) override;
  void OnCardsShared(NodeId node, DeviceSetId devices) override { work_.Repace(node, devices); }
  void OnNodeChanged(NodeId node) override;
  void Requeue(JobId id, MessageId why) override;
  void DeletePods(JobId id, MessageId why) override;

  [[nodiscard]] std::uint64_t submitted() const { return results_.statistics().submitted(); }
  [[nodiscard]] std::uint64_t closed() const { return results_.statistics().closed(); }
  [[nodiscard]] OpenJobs open() const { return results_.statistics().open(); }  // After Close.
  [[nodiscard]] std::optional<std::uint64_t> total() const { return arrivals_.total(); }

  // Warns of jobs that end the run half started, holding some pods while others wait, and names a deadlock as such.
  void WarnOfHalfStartedJobs() const;
  // Writes the rows of the jobs and pods that are left, and the metrics of all.
  void Close(Metrics& metrics);

 private:
  [[nodiscard]] const JobSeries& SeriesOf(JobId id) const { return context_.catalog[context_.jobs[id].series]; }
  [[nodiscard]] const JobTemplate& TemplateOf(JobId id) const { return *SeriesOf(id).job; }
  // The job that the user submitted: the group's parent, or else itself.
  [[nodiscard]] JobId WholeOf(JobId id) const {
    return context_.jobs[id].parent == kNo<JobId> ? id : context_.jobs[id].parent;
  }
  [[nodiscard]] SimTime now() const { return context_.loop.now(); }
  // A timer for a job that does nothing once the job has ended.
  TimerKind RegisterForJobs(Stage stage, void (JobController::*action)(JobId));
  void Post(Duration later, TimerKind kind, JobId id);

  // job_controller.cc: a job from its submission to its end.
  void Submit(const JobArrival& arrival);
  JobId Open(const JobArrival& arrival, JobId parent = kNo<JobId>);
  void Begin(JobId id);
  void Succeed(JobId id);
  void MissDeadline(JobId id);
  void Fail(JobId id, std::string_view reason, std::string_view message);
  void End(JobId id, PodPhase state, MessageId why = kNo<MessageId>);
  bool Record(JobId id, PodPhase state);
  void Remove(JobId id);

  // pods.cc: the pods of one group, until all of them run.
  void CreateMissingPods(JobId id);
  void CreatePod(JobId id, std::uint32_t position, PodSeriesId series, std::uint32_t replica,
                 const PodHistory& history);
  void BeginWait(JobId id, const PodTemplate& pod);
  void WatchPartialStart(JobId id);
  void Start(JobId id);
  void EndPod(PodId pod, PodPhase phase, bool is_whole_job = false);

  // restarts.cc: what follows the loss of a pod.
  void CountContainerRestarts(JobId id);
  void Replace(JobId id, const Role& role, bool has_failed, LossAction action);
  void ReplaceAfterBackoff(JobId id, const Role& role);
  void GiveUp(JobId id);
  void DeleteRest(Job& job);
  void Restart(JobId id);
  void EndPods(JobId id, MessageId why);
  void ReplaceDeleted(JobId id);

  // groups.cc: jobs that have several groups.
  JobId AddGroup(JobId parent, std::uint32_t index);
  void SyncGroups(JobId parent);
  void AddGroupIfWanted(JobId parent, NodeId node);
  void OnGroupStarted(const Job& group, bool is_first_time);
  void OnGroupSucceeded(JobId parent, std::uint32_t index);
  void FailGroup(JobId group);

  // adoption.cc: the pods of a dump that have an owner.
  void OpenOwners();
  void Adopt(JobSeriesId id);
  JobId GroupWithRoomFor(JobSeriesId pod, std::uint32_t position);

  RunContext context_;
  PodLifecycle& lifecycle_;
  Arrivals arrivals_;
  JobResults results_;
  Work work_;
  TimerKind jobs_arrive_, deadline_passes_, pods_are_due_, adoption_ends_, group_is_due_, deletion_is_seen_,
      partial_start_lasts_, restarts_run_out_;
  std::uint32_t opened_ = 0;
  std::map<JobId, GroupSet> groups_;      // By parent.
  std::map<JobId, NodeMatcher> daemons_;  // The parents that have a group for each node.
  std::map<JobSeriesId, JobId> owners_;   // Of adopted pods.
};

}  // namespace fakefleet

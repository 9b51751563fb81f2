#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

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
  void Resume(JobId id) override;

  [[nodiscard]] std::uint64_t submitted() const { return results_.statistics().submitted(); }
  [[nodiscard]] std::uint64_t closed() const { return results_.statistics().closed(); }
  [[nodiscard]] OpenJobs open() const { return results_.statistics().open(); }  // After Close.
  [[nodiscard]] std::optional<std::uint64_t> total() const { return arrivals_.total(); }

  // Warns of jobs that end the run half started, holding some pods while others wait, and names a deadlock as such.
  void WarnOfHalfStartedJobs() const;
  // Writes the rows of the jobs and pods that are left, and the metrics of all.
  void Close(RunResult& result);

 private:
  // A group that waits for its controller's rate limit.
  struct InLine {
    TimerSubject group;
    SimTime since{};
  };
  // The pods that were lost by whatever backs off as one: a job, a group, or one role of a group.
  struct Losses {
    std::uint32_t counted = 0;  // Against a ChildJob's retries.
    std::uint32_t in_a_row = 0;
    SimTime backoff_ends{};
    std::map<std::pair<std::uint32_t, std::uint32_t>, SimTime> timers;  // Of the groups that wait, by id and serial.
  };
  using LossesKey = std::pair<JobId, const Role*>;
  using PodName = std::tuple<PodSeriesId, std::uint32_t, std::uint32_t>;  // With its job's copy, and its replica.

  static constexpr std::string_view kOutOfRetries = "Job has reached the specified backoff limit";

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
  [[nodiscard]] TimerSubject SubjectFor(JobId id) const {
    return {static_cast<std::uint32_t>(id), context_.jobs[id].serial};
  }
  [[nodiscard]] bool IsOpen(TimerSubject job) const {
    return context_.jobs[JobId{job.id}].serial == job.serial && context_.jobs[JobId{job.id}].stage != JobStage::kEnded;
  }

  // job_controller.cc: a job from its submission to its end.
  void Submit(const JobArrival& arrival);
  JobId Open(const JobArrival& arrival, JobId parent = kNo<JobId>);
  void Begin(JobId id);
  void Succeed(JobId id);
  void FailAtLimit(JobId id, std::string_view reason, std::string_view message);
  void Fail(JobId id, std::string_view reason, std::string_view message);
  void End(JobId id, PodPhase state, MessageId why = kNo<MessageId>);
  bool Record(JobId id, PodPhase state);
  void Remove(JobId id);

  // deadlines.cc: a job's activeDeadlineSeconds.
  [[nodiscard]] bool IsSuspendedByKueue(JobId id) const;
  // Does nothing if the job already has an earlier one.
  void StartDeadline(JobId id, Duration left);
  void MissDeadline(JobId id);

  // rate_limits.cc: how fast a controller creates pods.
  void CreateMissingPods(JobId id);
  void Serve(std::uint32_t client);

  // backoff.cc: how long a controller waits after it has lost a pod.
  [[nodiscard]] LossesKey KeyOfLosses(JobId id, const Role& role) const;
  void BackOff(JobId id, const Role& role);
  // If so, the group is tried again when that is over.
  bool BacksOff(JobId id, const Role& role);
  void EndBackoff(JobId parent);
  void ForgetLosses(JobId id);

  // pods.cc: the pods of one group, until all of them run.
  enum class Waiting : std::uint8_t { kAsRulesSay, kNone };
  // With `in_line_since`, they meet their controller's rate limit. Returns false if that left some uncreated.
  bool CreatePods(JobId id, Waiting waiting, std::optional<SimTime> in_line_since = {});
  void CreatePod(JobId id, std::uint32_t position, PodSeriesId series, std::uint32_t replica, const PodHistory& history,
                 std::optional<SimTime> in_line_since = {});
  void BeginWait(JobId id, const PodTemplate& pod);
  void WatchPartialStart(JobId id);
  void Start(JobId id);
  void EndPod(PodId pod, PodPhase phase, bool is_whole_job = false);

  // restarts.cc: what follows the loss of a pod.
  void LoseWork(JobId id);
  void Disown(PodId pod);
  void AnswerLoss(JobId id, const Role& role, PodEnd end);
  void Replace(JobId id, const Role& role, bool has_failed, LossAction action);
  void FailChild(JobId id, ChildFailure action, std::string_view reason, std::string_view message);
  void GiveUp(JobId id);
  void DeleteRest(Job& job);
  void Restart(JobId id, Waiting waiting = Waiting::kAsRulesSay);
  void EndPods(JobId id, MessageId why);
  void ReplaceDeleted(JobId id);

  // crash_loops.cc: containers that their kubelets restart.
  void CountContainerRestarts(JobId id);

  // groups.cc: jobs that have several groups.
  JobId AddGroup(JobId parent, std::uint32_t index);
  void SyncGroups(JobId parent);
  void AddGroupIfWanted(JobId parent, NodeId node);
  // Whether it is a DaemonSet's group whose node has a NoExecute taint that it does not tolerate.
  [[nodiscard]] bool IsRepelledByItsNode(JobId id) const;
  void OnGroupStarted(JobId id);
  void OnGroupReady(JobId id);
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
  TimerKind jobs_arrive_, deadline_passes_, pods_are_due_, adoption_ends_, group_is_ready_, deletion_is_seen_,
      partial_start_lasts_, restarts_run_out_, client_is_free_, deletion_begins_;
  std::uint32_t opened_ = 0;
  std::map<JobId, GroupSet> groups_;                          // By parent.
  std::map<JobId, NodeMatcher> daemons_;                      // The parents that have a group for each node.
  std::map<JobSeriesId, JobId> owners_;                       // Of adopted pods.
  std::array<std::deque<InLine>, kApiClients.size()> lines_;  // By ApiClient.
  std::map<LossesKey, Losses> losses_;
  std::map<JobId, SimTime> deadlines_;  // Those that are running.
  std::set<PodId> disowned_;            // They terminate, and have left their place to a replacement.
  std::set<PodName> names_in_use_;      // Theirs.
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "models/results/metrics.h"
#include "sim/cluster/catalog.h"
#include "sim/control/admission/api_admission.h"
#include "sim/control/disruption_controller.h"
#include "sim/control/kubelets.h"
#include "sim/control/pod_deadlines.h"
#include "sim/control/pod_mounts.h"
#include "sim/control/run_context.h"
#include "sim/control/taint_evictions.h"
#include "sim/ledger/journal.h"
#include "sim/policy/policy.h"
#include "sim/policy/throttles.h"

namespace fakefleet {

// Whoever creates pods hears what becomes of them.
class PodOwner {
 public:
  virtual ~PodOwner() = default;
  virtual void OnPodRunning(PodId pod) = 0;
  // The pod has been deleted or has failed, and does no more work.
  virtual void OnPodStopping(PodId pod, bool was_running) = 0;
  // The pod stays on its node, where its container fails whenever it is restarted.
  virtual void OnPodCrashing(PodId pod, bool was_running) = 0;
  // Its node has died. It does no more work, though the control plane does not yet know.
  virtual void OnPodHalted(PodId pod) = 0;
  // Its grace period is over. The owner must now End it.
  virtual void OnPodStopped(PodId pod) = 0;
  // A pod that shares a card has come to this node or left it.
  virtual void OnCardsShared(NodeId node, DeviceSetId devices) = 0;
  virtual void OnNodeChanged(NodeId node) = 0;
  // As those of ControlPlaneCalls.
  virtual void Requeue(JobId job, MessageId why) = 0;
  virtual void DeletePods(JobId job, MessageId why) = 0;
  virtual void Resume(JobId job) = 0;
};

// The API server's and the kubelets' part in a pod's life: creation, binding, admission, deletion.
class PodLifecycle : public ControlPlaneCalls {
 public:
  // `throttles` is null under an ideal control plane.
  PodLifecycle(const RunContext& context, Throttles* throttles, std::function<void()> on_step);
  PodLifecycle(const PodLifecycle&) = delete;
  PodLifecycle& operator=(const PodLifecycle&) = delete;

  // Call it before anything else.
  void Connect(PodOwner& owner, Discipline& discipline);

  // A pod that is not yet submitted, so that its owner can note it first.
  PodId Create(JobId job, PodSeriesId series, std::uint32_t replica);
  // Hands it to the discipline, or starts it on the node that it names.
  void Submit(PodId id, const PodHistory& history);
  // Writes its row and frees all that it holds.
  void End(PodId id, PodPhase phase, bool is_whole_job);

  // Deletes the pod with no grace period, unless it is going already.
  void Kill(PodId id, MessageId why, PodEnd end = PodEnd::kDeleted);
  void KillForFailedGpu(PodId id);
  void KillForFailedNode(PodId id) { Kill(id, NodeFailure()); }
  // Its node has died: a bound pod stops working, and stays until it is deleted.
  void Halt(PodId id);
  // Deletes the pod with its grace period, unless it is going already.
  void Evict(PodId id, MessageId why);
  // The container of a running pod fails, as it will whenever it is restarted. Requires that its policy restarts it.
  void Crash(PodId id, MessageId why);
  // What made it crash is mended. Does nothing unless `why` is that.
  void Recover(PodId id, MessageId why);
  // Null if its container has never crashed, or if the pod is terminating.
  [[nodiscard]] const CrashLoop* CrashLoopOf(PodId id) const;
  // The discipline is to take a terminating pod for gone, so that it shares no gang or quota with its replacement.
  void Disown(PodId id) { discipline_->OnPodGone(id); }
  // Call it once the job's stage says so, and before its pods are ended.
  void NoteEnd(JobId id) {
    discipline_->OnJobEnded(id);
    admission_.OnJobEnded(id);
  }
  [[nodiscard]] bool KeepsSuspended(JobId job) const { return discipline_->KeepsSuspended(job); }
  void ChangeNode(NodeId node, MachineState state);

  void Bind(PodId id) override;
  void Reserve(PodId id) override;
  void Unreserve(PodId id) override;
  void Requeue(JobId job, std::string_view message) override;
  void DeletePods(JobId job, std::string_view message) override;
  void Resume(JobId id) override;
  void Preempt(PodId victim, PodId preemptor) override;
  SimTime UpdateStatus() override { return throttles_ != nullptr ? throttles_->UpdateStatus() : context_.loop.now(); }

  [[nodiscard]] std::uint64_t pods_bound() const { return bound_; }
  [[nodiscard]] Throttles* throttles() const { return throttles_; }
  [[nodiscard]] ApiAdmission& admission() { return admission_; }
  [[nodiscard]] const ApiAdmission& admission() const { return admission_; }
  [[nodiscard]] const Kubelets& kubelets() const { return kubelets_; }
  void Report(Metrics& metrics) const;

 private:
  void Enter(Pod& pod, PodState state);
  // Keeps the ledger's count of GPUs that are down, or held as another resource than they are offered as, while
  // `change` alters what is in use on the node.
  template <typename Change>
  void ChangeDevices(NodeId node, Change change) {
    if (!kubelets_.IsPlain(node)) CountOddGpus(node, -1);
    change();
    if (!kubelets_.IsPlain(node)) CountOddGpus(node, 1);
  }
  void CountOddGpus(NodeId node, std::int64_t times);
  // Has a pod that is seen before its creation created, once Kueue's admission has gone through. Returns when the pod
  // exists, or else when to ask again. Requires a real control plane.
  SimTime RequestCreation(PodId id);
  void SendBind(PodId id);
  void Assume(PodId id, SimTime until, TimerKind then);
  // Frees all that it holds, and writes no row.
  void Discard(PodId id, PodPhase phase);

  // pod_containers.cc
  void Start(PodId id);
  void EnterRunningPhase(Pod& pod);
  void Run(PodId id);
  // For a pod that has waited on its node.
  void RunAtLast(PodId id);
  void StartContainers(PodId id);
  // Returns whether they ran.
  bool StopContainers(PodId id);
  void FailToRun(PodId id, const Kubelets::Answer& answer);

  // pod_deletion.cc
  MessageId NodeFailure() { return context_.journal.Intern("NodeFailed", "the pod's node failed"); }
  MessageId NotePreemption(JobId job, std::string_view message);
  void EvictForTaint(PodId id, const Taint& taint);
  void MissDeadline(PodId id);
  void Terminate(PodId id, SimTime deleted, PodEnd why = PodEnd::kDeleted);
  void Stop(PodId id, SimTime gone, PodEnd why);

  // dumped_pods.cc
  TimerKind RegisterContainersStart();
  // Returns whether the containers of a pod that has just been admitted stay as its dump shows them.
  bool KeepWaiting(PodId id, const DumpedStatus& status);
  [[nodiscard]] bool WaitsForUnseenVolumes(const DumpedStatus* status) const;
  void ResumeDeletion(PodId id, const PodHistory& history);
  void WarnIfClusterRefused(PodId id, const DumpedStatus& status);

  RunContext context_;
  Pods& pods_;
  PodOwner* owner_ = nullptr;
  Discipline* discipline_ = nullptr;
  std::function<void()> on_step_;
  bool is_ideal_;
  Kubelets kubelets_;
  Throttles* throttles_;
  PodObservers observers_;
  ApiAdmission admission_{context_, observers_};
  DisruptionController disruptions_{context_, observers_};
  PodDeadlines deadlines_{context_, observers_, [this](PodId id) { MissDeadline(id); }};
  TaintEvictions taint_evictions_{context_, observers_,
                                  [this](PodId id, const Taint& taint) { EvictForTaint(id, taint); }};
  std::optional<PodMounts> mounts_;
  std::map<PodId, CrashLoop> crash_loops_;  // Of the pods that have ever crashed.
  TimerKind admission_goes_through_, creation_goes_through_, bind_goes_through_, grace_ends_;
  TimerKind containers_start_ = RegisterContainersStart();
  std::uint32_t created_ = 0;
  std::uint64_t bound_ = 0, succeeded_ = 0, failed_ = 0, preemptions_ = 0;
  SimTime last_bind_ = kNever, last_finish_ = kNever;
};

}  // namespace fakefleet

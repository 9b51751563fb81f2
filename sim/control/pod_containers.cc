#include <fmt/format.h>

#include "sim/control/pod_lifecycle.h"

// The part of PodLifecycle that a kubelet plays: it admits a bound pod, and starts and restarts its containers.
namespace fakefleet {

void PodLifecycle::Start(PodId id) {
  Pod& pod = pods_[id];
  last_bind_ = pod.bound = pod.started = context_.loop.now();
  if (pod.state == PodState::kAssumed) context_.cluster.NoteStart(pod.node);
  ++bound_;
  observers_.Tell(&PodObserver::OnPodBound, id);
  if (!is_ideal_ && context_.IsOnDeadNode(id)) {
    Halt(id);
    return;
  }
  Kubelets::Answer answer;
  ChangeDevices(pod.node, [&] {
    answer = kubelets_.Admit(id);
    pod.devices = answer.devices;
  });
  if (mounts_) mounts_->Mount(id, answer);
  context_.LevelsNow().gpus_allocated += kubelets_.SharesIn(pod.devices);
  const DumpedStatus* const dumped = context_.catalog[pod.series].dumped;
  if (dumped != nullptr && answer.fate == Admission::Fate::kRuns && KeepWaiting(id, *dumped)) return;
  if (answer.fate == Admission::Fate::kRuns || answer.fate == Admission::Fate::kCrashes) EnterRunningPhase(pod);
  if (answer.fate != Admission::Fate::kRuns) {
    FailToRun(id, answer);
    return;
  }
  Run(id);
}

void PodLifecycle::EnterRunningPhase(Pod& pod) {
  Levels& levels = context_.LevelsNow();
  pod.phase = PodPhase::kRunning;
  --levels.pods_pending;
  ++levels.pods_running;
}

void PodLifecycle::Run(PodId id) {
  StartContainers(id);
  const Pod& pod = pods_[id];
  if (context_.catalog.has_paced_jobs() && kubelets_.SharesCards(pod.devices)) {
    owner_->OnCardsShared(pod.node, pod.devices);
  }
}

void PodLifecycle::RunAtLast(PodId id) {
  pods_[id].message = kNo<MessageId>;
  if (pods_[id].phase == PodPhase::kPending) EnterRunningPhase(pods_[id]);
  Run(id);
}

void PodLifecycle::StartContainers(PodId id) {
  Enter(pods_[id], PodState::kRunning);
  observers_.Tell(&PodObserver::OnPodReady, id, true);
  owner_->OnPodRunning(id);
}

bool PodLifecycle::StopContainers(PodId id) {
  const bool was_running = pods_[id].state == PodState::kRunning;
  Enter(pods_[id], PodState::kStuck);
  if (was_running) observers_.Tell(&PodObserver::OnPodReady, id, false);
  return was_running;
}

void PodLifecycle::FailToRun(PodId id, const Kubelets::Answer& answer) {
  Pod& pod = pods_[id];
  const bool loops = answer.fate == Admission::Fate::kCrashes &&
                     context_.catalog[pod.series].pod->restart_policy != RestartPolicy::kNever;
  const bool was_running = StopContainers(id);
  pod.message = loops ? answer.looping : answer.message;
  Journal& journal = context_.journal;
  const PodStatus status = journal.StatusOf({.message = pod.message});
  const std::string_view advice = journal.AdviceFor(pod.message);
  journal.Event("pod/" + journal.NameOf(id), status.reason, status.message);
  journal.WarnOfPod(status.reason, fmt::format("pod {} was bound but does not run ({}): {}{}{}", journal.NameOf(id),
                                               status.reason, status.message, advice.empty() ? "" : "; ", advice));
  if (loops) {
    crash_loops_[id].Crash(context_.loop.now());
    owner_->OnPodCrashing(id, was_running);
  } else if (answer.fate != Admission::Fate::kNeverCreated) {
    Terminate(id, context_.loop.now(), PodEnd::kFailed);
  }
}

void PodLifecycle::Crash(PodId id, MessageId why) {
  if (pods_[id].state != PodState::kRunning) return;
  FailToRun(id, {.fate = Admission::Fate::kCrashes, .looping = why});
}

void PodLifecycle::Recover(PodId id, MessageId why) {
  Pod& pod = pods_[id];
  if (pod.state != PodState::kStuck || pod.message != why) return;
  pod.message = kNo<MessageId>;
  crash_loops_[id].Recover(context_.loop.now());
  StartContainers(id);
}

const CrashLoop* PodLifecycle::CrashLoopOf(PodId id) const {
  const auto loop = crash_loops_.find(id);
  return loop == crash_loops_.end() || pods_[id].state == PodState::kTerminating ? nullptr : &loop->second;
}

void PodLifecycle::Halt(PodId id) {
  Pod& pod = pods_[id];
  if (pod.bound == kNever || pod.state == PodState::kTerminating) return;
  const bool was_running = StopContainers(id);
  pod.message = NodeFailure();
  crash_loops_.erase(id);
  if (was_running) owner_->OnPodHalted(id);
}

}  // namespace fakefleet

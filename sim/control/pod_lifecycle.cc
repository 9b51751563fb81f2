#include "sim/control/pod_lifecycle.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/cluster/volumes.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {
namespace {

// Keeps the order of a dump's start times, and puts them all before the run.
SimTime BeforeTheRun(std::int64_t unix_seconds) {
  constexpr std::int64_t kYear10000 = 253'402'300'800;
  return {std::chrono::seconds{unix_seconds - kYear10000}};
}

}  // namespace

PodLifecycle::PodLifecycle(const RunContext& context, const SchedulerConfig& config, std::function<void()> on_step)
    : context_(context),
      pods_(context.cluster.pods()),
      on_step_(std::move(on_step)),
      is_ideal_(context.cluster.scenario().control_plane == ControlPlane::kIdeal),
      kubelets_(context.framework, context.catalog, context.journal),
      api_(is_ideal_ ? RateLimit{} : RateLimit(config.requests_per_second, config.burst)) {
  for (const NodeId node : context.cluster.nodes().ids()) context.LevelsNow().gpus_down += kubelets_.DownOn(node);
  creation_goes_through_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kAssumed)) return false;
    SendBind(PodOf(subject).id);
    return true;
  });
  deadline_passes_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kRunning) && !pods_.Is(PodOf(subject), PodState::kStuck)) return false;
    MissDeadline(PodOf(subject).id);
    return true;
  });
  bind_goes_through_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kAssumed)) return false;
    Start(PodOf(subject).id);
    return true;
  });
  mounts_are_retried_ = context.loop.Register(Stage::kController, [this](TimerSubject) {
    RetryMounts();
    return true;
  });
  grace_ends_ = context.loop.Register(Stage::kFinish, [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kTerminating)) return false;
    owner_->OnPodStopped(PodOf(subject).id);
    return true;
  });
}

void PodLifecycle::Connect(PodOwner& owner, Discipline& discipline) {
  owner_ = &owner;
  discipline_ = &discipline;
  admission_.Connect(discipline);
}

void PodLifecycle::Enter(PodId id, PodState state) {
  Pod& pod = pods_[id];
  const GpuShare gpus = context_.catalog[pod.series].gpus;
  if (pod.state == PodState::kAssumed) context_.LevelsNow().gpus_assumed -= gpus;
  if (state == PodState::kAssumed) context_.LevelsNow().gpus_assumed += gpus;
  if (pod.state == PodState::kWaiting || state == PodState::kWaiting) context_.demand.Touch(pod.job);
  pod.state = state;
  if (Budgets& budgets = context_.cluster.budgets(); !budgets.empty()) {
    budgets.SetReady(id, state == PodState::kRunning, context_.loop.now());
  }
}

template <typename Change>
void PodLifecycle::ChangeDevices(NodeId node, Change change) {
  const GpuShare before = kubelets_.DownOn(node);
  change();
  context_.LevelsNow().gpus_down += kubelets_.DownOn(node) - before;
}

PodId PodLifecycle::Create(JobId job, PodSeriesId series, std::uint32_t replica) {
  const PodId id = pods_.Add();
  pods_[id] = {.shape = context_.catalog[series].shape,
               .job = job,
               .series = series,
               .replica = replica,
               .serial = ++created_,
               .state = PodState::kHeld,
               .submitted = context_.loop.now()};
  if (context_.cluster.volumes() != nullptr) AddClaims(id);
  context_.cluster.copy_names().Add(id, *context_.catalog[context_.jobs[job].series].workload, context_.jobs[job].copy);
  if (Budgets& budgets = context_.cluster.budgets(); !budgets.empty()) {
    const Job& owner = context_.jobs[job];
    budgets.Add(id, context_.catalog[series], owner, *context_.catalog[owner.series].job);
  }
  admission_.OnPodCreated(id);
  ++context_.LevelsNow().pods_pending;
  on_step_();
  return id;
}

void PodLifecycle::Submit(PodId id, const PodHistory& history) {
  Pod& pod = pods_[id];
  const PodSeries& series = context_.catalog[pod.series];
  if (series.named_node != kNo<NodeId>) {
    context_.cluster.Book(id, series.named_node);
    discipline_->OnPodPlacedByName(id);
    Start(id);
    if (history.started_unix_s) pod.started = BeforeTheRun(*history.started_unix_s);
  } else if (!series.is_held && !history.terminating && !WaitsForUnseenVolumes(series.dumped)) {
    Enter(id, PodState::kWaiting);
    if (const auto node =
            history.nominated_node.empty() ? std::nullopt : context_.cluster.nodes().Find(history.nominated_node)) {
      context_.cluster.Nominate(id, *node);
    }
    discipline_->OnPodWaiting(id);
  }
  if (history.terminating && pod.state != PodState::kTerminating) ResumeDeletion(id, history);
}

void PodLifecycle::Bind(PodId id) {
  on_step_();
  if (const DumpedStatus* dumped = context_.catalog[pods_[id].series].dumped) WarnIfClusterRefused(id, *dumped);
  if (context_.catalog[pods_[id].series].is_created_when_placed) {
    if (const SimTime created = owner_->RequestCreation(id); created > context_.loop.now()) {
      Reserve(id);
      context_.loop.Post(created, creation_goes_through_, SubjectOf(pods_.HandleOf(id)));
      return;
    }
  }
  SendBind(id);
}

void PodLifecycle::SendBind(PodId id) {
  const SimTime goes_through = api_.Take(context_.loop.now());
  if (goes_through == context_.loop.now()) {
    Start(id);
    return;
  }
  Reserve(id);
  context_.loop.Post(goes_through, bind_goes_through_, SubjectOf(pods_.HandleOf(id)));
}

void PodLifecycle::Reserve(PodId id) { Enter(id, PodState::kAssumed); }

void PodLifecycle::Unreserve(PodId id) {
  context_.cluster.Release(id);
  Enter(id, PodState::kWaiting);
}

MessageId PodLifecycle::NotePreemption(JobId job, std::string_view message) {
  preemptions_ += context_.jobs[job].existing;
  context_.cluster.budgets().NotePreemption({context_.jobs[job].pods.begin(), context_.jobs[job].pods.end()});
  context_.journal.Event("job/" + context_.journal.NameOf(job), "Preempted", std::string(message));
  return context_.journal.Intern("Preempted", message);
}

void PodLifecycle::Requeue(JobId job, std::string_view message) { owner_->Requeue(job, NotePreemption(job, message)); }

void PodLifecycle::DeletePods(JobId job, std::string_view message) {
  owner_->DeletePods(job, NotePreemption(job, message));
}

void PodLifecycle::Evict(PodId id, MessageId why) {
  if (pods_[id].state == PodState::kTerminating) return;
  pods_[id].message = why;
  Terminate(id, context_.loop.now());
}

void PodLifecycle::Kill(PodId id, MessageId why, PodEnd end) {
  if (pods_[id].state == PodState::kTerminating) return;
  pods_[id].message = why;
  Stop(id, context_.loop.now(), end);
}

void PodLifecycle::KillForFailedGpu(PodId id) {
  if (IsOnDeadNode(id)) return;  // No kubelet is there to report it.
  Kill(id, context_.journal.Intern("GpuFailed", "a GPU that the pod held failed"), PodEnd::kGpuFailed);
}

void PodLifecycle::Halt(PodId id) {
  Pod& pod = pods_[id];
  if (pod.bound == kNever || pod.state == PodState::kTerminating) return;
  const bool was_running = pod.state == PodState::kRunning;
  Enter(id, PodState::kStuck);
  pod.message = NodeFailure();
  crash_loops_.erase(id);
  if (was_running) owner_->OnPodHalted(id);
}

void PodLifecycle::EvictForTaint(PodId id, const Taint& taint) {
  const std::string why = fmt::format("the pod does not tolerate its node's taint {}, or no longer does", Spell(taint));
  context_.journal.Event("pod/" + context_.journal.NameOf(id), "TaintManagerEviction", why);
  IsOnDeadNode(id) ? KillForFailedNode(id) : Evict(id, context_.journal.Intern("DeletionByTaintManager", why));
}

void PodLifecycle::Start(PodId id) {
  Pod& pod = pods_[id];
  last_bind_ = pod.bound = pod.started = context_.loop.now();
  if (pod.state == PodState::kAssumed) context_.cluster.NoteStart(pod.node);
  ++bound_;
  if (Volumes* const volumes = context_.cluster.volumes()) volumes->Commit(id);
  if (const PodSeries& series = context_.catalog[pod.series]; series.has_deadline) {
    context_.loop.Post(pod.bound + *series.pod->deadline, deadline_passes_, SubjectOf(pods_.HandleOf(id)));
  }
  if (context_.cluster.nodes().KindOf(pod.node).machine->evicts_pods()) taint_evictions_.OnPodBound(id);
  if (!is_ideal_ && IsOnDeadNode(id)) {
    Halt(id);
    return;
  }
  Kubelets::Answer answer;
  ChangeDevices(pod.node, [&] {
    answer = kubelets_.Admit(id);
    pod.devices = answer.devices;
  });
  if (context_.cluster.volumes() != nullptr) MountVolumes(id, answer);
  context_.LevelsNow().gpus_allocated += kubelets_.GpusIn(pod.devices);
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
  const Pod& pod = pods_[id];
  Enter(id, PodState::kRunning);
  owner_->OnPodRunning(id);
  if (context_.catalog.has_paced_jobs() && kubelets_.SharesCards(pod.devices)) {
    owner_->OnCardsShared(pod.node, pod.devices);
  }
}

void PodLifecycle::MissDeadline(PodId id) {
  if (IsOnDeadNode(id)) return;  // It is the kubelet that keeps the time.
  constexpr std::string_view kReason = "DeadlineExceeded";
  constexpr std::string_view kMessage = "Pod was active on the node longer than the specified deadline";
  pods_[id].message = context_.journal.Intern(kReason, kMessage);
  context_.journal.Event("pod/" + context_.journal.NameOf(id), kReason, std::string(kMessage));
  Terminate(id, context_.loop.now(), PodEnd::kFailed);
}

void PodLifecycle::FailToRun(PodId id, const Kubelets::Answer& answer) {
  Pod& pod = pods_[id];
  const bool loops = answer.fate == Admission::Fate::kCrashes &&
                     context_.catalog[pod.series].pod->restart_policy != RestartPolicy::kNever;
  const bool was_running = pod.state == PodState::kRunning;
  Enter(id, PodState::kStuck);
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
  Enter(id, PodState::kRunning);
  owner_->OnPodRunning(id);
}

const CrashLoop* PodLifecycle::CrashLoopOf(PodId id) const {
  const auto loop = crash_loops_.find(id);
  return loop == crash_loops_.end() || pods_[id].state == PodState::kTerminating ? nullptr : &loop->second;
}

void PodLifecycle::ChangeNode(NodeId node, MachineState state) {
  ChangeDevices(node, [&] {
    context_.LevelsNow().gpus -= context_.cluster.nodes().KindOf(node).machine->gpus();
    context_.cluster.ChangeNode(node, std::move(state));
    context_.LevelsNow().gpus += context_.cluster.nodes().KindOf(node).machine->gpus();
    kubelets_.Reconcile(node);
  });
  // Grace periods end with the node, or pods would hold GPUs that the cluster no longer has.
  if (!context_.cluster.nodes().IsPresent(node)) {
    for (const PodId pod : context_.cluster.PodsOn(node)) {
      context_.loop.Post(context_.loop.now(), grace_ends_, SubjectOf(pods_.HandleOf(pod)));
    }
  }
  taint_evictions_.OnNodeChanged(node);
  owner_->OnNodeChanged(node);
  discipline_->OnNodeFreed(node);
}

void PodLifecycle::Preempt(PodId victim, PodId preemptor) {
  Pod& pod = pods_[victim];
  if (pod.state == PodState::kTerminating) return;
  ++preemptions_;
  context_.cluster.budgets().NotePreemption({&victim, 1});
  Journal& journal = context_.journal;
  pod.message = journal.Intern("Preempted", context_.cluster.ShapeOf(preemptor).profile->name +
                                                ": preempting to accommodate a higher priority pod");
  journal.Event("pod/" + journal.NameOf(victim), "Preempted",
                fmt::format("Preempted by pod {} on node {}", journal.NameOf(preemptor),
                            context_.cluster.nodes().Name(pod.node)));
  Terminate(victim, api_.Take(context_.loop.now()));
}

void PodLifecycle::Terminate(PodId id, SimTime deleted, PodEnd why) {
  const Pod& pod = pods_[id];
  const bool has_grace = !is_ideal_ && pod.state == PodState::kRunning;
  Stop(id, has_grace ? deleted + context_.catalog[pod.series].pod->grace_period : deleted, why);
}

void PodLifecycle::Stop(PodId id, SimTime gone, PodEnd why) {
  Pod& pod = pods_[id];
  const bool was_running = pod.state == PodState::kRunning;
  pod.end = why;
  if (pod.node == kNo<NodeId>) {
    Enter(id, PodState::kTerminating);
  } else {
    Enter(id, PodState::kStuck);  // Only the cluster may mark a booked pod as terminating.
    context_.cluster.MarkTerminating(id);
  }
  if (gone != kNever) context_.loop.Post(gone, grace_ends_, SubjectOf(pods_.HandleOf(id)));
  owner_->OnPodStopping(id, was_running);
}

void PodLifecycle::End(PodId id, PodPhase phase, bool is_whole_job) {
  context_.journal.Write(id, phase, is_whole_job);
  ++(phase == PodPhase::kSucceeded ? succeeded_ : failed_);
  last_finish_ = context_.loop.now();
  admission_.OnPodEnded(id, phase);
  Discard(id);
}

void PodLifecycle::Resume(JobId id) {
  Job& job = context_.jobs[id];
  for (std::uint32_t position = 0; position < job.pods.size(); ++position) {
    const PodId pod = job.pods[position];
    if (pod == kNo<PodId> || admission_.AdmitsOnResume(pod)) continue;
    Discard(pod);
    job.pods.Set(position, kNo<PodId>);
    --job.existing;
  }
}

void PodLifecycle::Discard(PodId id) {
  Pod& pod = pods_[id];
  if (Volumes* const volumes = context_.cluster.volumes()) {
    volumes->Remove(id);
    if (!unmounted_.empty()) context_.loop.Post(context_.loop.now(), mounts_are_retried_);
  }
  discipline_->OnPodGone(id);
  if (pod.state != PodState::kTerminating) Enter(id, PodState::kStuck);
  Levels& levels = context_.LevelsNow();
  --(pod.phase == PodPhase::kPending ? levels.pods_pending : levels.pods_running);
  levels.gpus_allocated -= kubelets_.GpusIn(pod.devices);
  if (const NodeId node = pod.node; node != kNo<NodeId>) {
    ChangeDevices(node, [&] {
      kubelets_.Release(node, pod.devices);
      context_.cluster.Release(id);
    });
    if (context_.catalog.has_paced_jobs() && kubelets_.SharesCards(pod.devices)) {
      owner_->OnCardsShared(node, pod.devices);
    }
    discipline_->OnNodeFreed(node);
  }
  if (const NodeId node = pod.nominated; node != kNo<NodeId>) {
    context_.cluster.Nominate(id, kNo<NodeId>);
    discipline_->OnNodeFreed(node);
  }
  context_.cluster.copy_names().Remove(id);
  if (!context_.cluster.budgets().empty()) context_.cluster.budgets().Remove(id);
  taint_evictions_.OnPodGone(id);
  crash_loops_.erase(id);
  pods_.Remove(id);
}

void PodLifecycle::Report(Metrics& metrics) const {
  metrics[Metric::kPodsSucceeded] = metrics.Total(Metric::kPodsSucceeded) + static_cast<double>(succeeded_);
  metrics[Metric::kPodsFailed] = metrics.Total(Metric::kPodsFailed) + static_cast<double>(failed_);
  metrics[Metric::kPreemptions] = static_cast<double>(preemptions_);
  if (last_bind_ != kNever) metrics[Metric::kLastBind] = Seconds(last_bind_);
  if (last_finish_ != kNever) metrics[Metric::kMakespan] = Seconds(last_finish_);
}

}  // namespace fakefleet

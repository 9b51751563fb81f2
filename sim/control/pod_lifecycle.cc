#include "sim/control/pod_lifecycle.h"

#include <utility>

namespace fakefleet {
namespace {

// Keeps the order of a dump's start times, and puts them all before the run.
SimTime BeforeTheRun(std::int64_t unix_seconds) {
  constexpr std::int64_t kYear10000 = 253'402'300'800;
  return {std::chrono::seconds{unix_seconds - kYear10000}};
}

}  // namespace

PodLifecycle::PodLifecycle(const RunContext& context, Throttles* throttles, std::function<void()> on_step)
    : context_(context),
      pods_(context.cluster.pods()),
      on_step_(std::move(on_step)),
      is_ideal_(context.cluster.scenario().control_plane == ControlPlane::kIdeal),
      kubelets_(context.framework, context.catalog, context.journal),
      throttles_(throttles) {
  if (context.cluster.volumes() != nullptr) mounts_.emplace(context, observers_, [this](PodId id) { RunAtLast(id); });
  for (const NodeId node : context.cluster.nodes().ids()) context.LevelsNow().gpus_down += kubelets_.DownOn(node);
  admission_goes_through_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    if (pods_.Is(PodOf(subject), PodState::kWaiting) || pods_.Is(PodOf(subject), PodState::kAssumed))
      RequestCreation(PodOf(subject).id);
    return false;
  });
  creation_goes_through_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kAssumed)) return false;
    SendBind(PodOf(subject).id);
    return true;
  });
  bind_goes_through_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kAssumed)) return false;
    Start(PodOf(subject).id);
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

void PodLifecycle::Enter(Pod& pod, PodState state) {
  const GpuShares& gpus = context_.catalog[pod.series].shares;
  if (pod.state == PodState::kAssumed) context_.LevelsNow().gpus_assumed -= gpus;
  if (state == PodState::kAssumed) context_.LevelsNow().gpus_assumed += gpus;
  if (pod.state == PodState::kWaiting || state == PodState::kWaiting) context_.demand.Touch(pod.job);
  pod.state = state;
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
  context_.cluster.copy_names().Add(id, *context_.catalog[context_.jobs[job].series].workload, context_.jobs[job].copy);
  observers_.Tell(&PodObserver::OnPodCreated, id);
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
    Enter(pod, PodState::kWaiting);
    if (const auto node =
            history.nominated_node.empty() ? std::nullopt : context_.cluster.nodes().Find(history.nominated_node)) {
      context_.cluster.Nominate(id, *node);
    }
    // The pods of a service are created whatever their queue says.
    if (series.is_seen_before_creation &&
        !(context_.catalog[series.job_series].job->runs_to_completion() && discipline_->KeepsSuspended(pod.job))) {
      RequestCreation(id);
    }
    discipline_->OnPodWaiting(id);
  }
  if (history.terminating && pod.state != PodState::kTerminating) ResumeDeletion(id, history);
}

void PodLifecycle::Bind(PodId id) {
  on_step_();
  const PodSeries& series = context_.catalog[pods_[id].series];
  if (series.dumped != nullptr) WarnIfClusterRefused(id, *series.dumped);
  SendBind(id);
}

SimTime PodLifecycle::RequestCreation(PodId id) {
  const SimTime now = context_.loop.now();
  if (const SimTime admitted = throttles_->Admitted(id); admitted > now) return admitted;
  const PodSeries& series = context_.catalog[pods_[id].series];
  if (!series.is_seen_before_creation) return now;
  return throttles_->Create(id, context_.catalog[series.job_series].client.value(), now);
}

void PodLifecycle::SendBind(PodId id) {
  if (throttles_ == nullptr) {
    Start(id);
    return;
  }
  if (const SimTime created = RequestCreation(id); created > context_.loop.now()) {
    Assume(id, created, creation_goes_through_);
  } else if (const SimTime bound = throttles_->Bind(id); bound > context_.loop.now()) {
    Assume(id, bound, bind_goes_through_);
  } else {
    Start(id);
  }
}

void PodLifecycle::Assume(PodId id, SimTime until, TimerKind then) {
  Reserve(id);
  context_.loop.Post(until, then, SubjectOf(pods_.HandleOf(id)));
}

void PodLifecycle::Reserve(PodId id) { Enter(pods_[id], PodState::kAssumed); }

void PodLifecycle::Unreserve(PodId id) {
  if (throttles_ != nullptr) throttles_->Unreserve(id);
  context_.cluster.Release(id);
  Enter(pods_[id], PodState::kWaiting);
}

void PodLifecycle::CountOddGpus(NodeId node, std::int64_t times) {
  Levels& levels = context_.LevelsNow();
  levels.gpus.Add(kubelets_.GpusOn(node) - context_.catalog.gpu_resources().On(node).gpus, times);
  levels.gpus_down.Add(kubelets_.DownOn(node), times);
}

void PodLifecycle::ChangeNode(NodeId node, MachineState state) {
  ChangeDevices(node, [&] {
    context_.LevelsNow().gpus -= context_.catalog.gpu_resources().On(node).gpus;
    context_.cluster.ChangeNode(node, std::move(state));
    context_.LevelsNow().gpus += context_.catalog.gpu_resources().On(node).gpus;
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

void PodLifecycle::End(PodId id, PodPhase phase, bool is_whole_job) {
  context_.journal.Write(id, phase, is_whole_job);
  ++(phase == PodPhase::kSucceeded ? succeeded_ : failed_);
  last_finish_ = context_.loop.now();
  Discard(id, phase);
}

void PodLifecycle::Resume(JobId id) {
  Job& job = context_.jobs[id];
  for (std::uint32_t position = 0; position < job.pods.size(); ++position) {
    const PodId pod = job.pods[position];
    if (pod == kNo<PodId>) continue;
    if (admission_.AdmitsOnResume(pod)) {
      // A second queue, behind the first, may still keep the job suspended.
      if (!context_.catalog[pods_[pod].series].is_seen_before_creation || KeepsSuspended(id)) continue;
      if (const SimTime admitted = throttles_->Admitted(pod); admitted > context_.loop.now()) {
        context_.loop.Post(admitted, admission_goes_through_, SubjectOf(pods_.HandleOf(pod)));
      } else {
        RequestCreation(pod);
      }
      continue;
    }
    Discard(pod, PodPhase::kPending);
    job.pods.Set(position, kNo<PodId>);
    --job.existing;
  }
  owner_->Resume(id);
}

void PodLifecycle::Discard(PodId id, PodPhase phase) {
  Pod& pod = pods_[id];
  observers_.Tell(&PodObserver::OnPodGone, id, phase);
  discipline_->OnPodGone(id);
  if (pod.state != PodState::kTerminating) Enter(pod, PodState::kStuck);
  Levels& levels = context_.LevelsNow();
  --(pod.phase == PodPhase::kPending ? levels.pods_pending : levels.pods_running);
  levels.gpus_allocated -= kubelets_.SharesIn(pod.devices);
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

#include "sim/control/work/work.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/core/prefetch.h"

namespace fakefleet {
namespace {

// The work that is safe when so much is done.
Duration LastCheckpoint(Duration done, Duration interval) {
  if (interval == kForever) return {};
  return interval == Duration{} ? done : done - done % interval;
}

Duration TimeFor(Duration work, double speed) { return speed == 1 ? work : FromSeconds(Seconds(work) / speed); }

}  // namespace

Work::Work(const RunContext& context, const Kubelets& kubelets, std::function<void(JobId)> on_done)
    : context_(context), kubelets_(kubelets), pace_(context, kubelets), on_done_(std::move(on_done)) {
  const auto unless_stale = [this](auto action) {
    return [this, action](TimerSubject subject) {
      if (context_.jobs[JobId{subject.id}].progress.attempt != subject.serial) return false;
      action(JobId{subject.id});
      return true;
    };
  };
  is_ready_ = context.loop.Register(Stage::kController, unless_stale([this](JobId id) { Resume(id); }));
  is_done_ = context.loop.Register(Stage::kFinish, unless_stale([this](JobId id) {
                                     PrefetchFinishes();
                                     on_done_(id);
                                   }));
}

// In a large cluster a finish is mostly cache misses: the job, then its pod, then that pod's node. Each is fetched a
// few finishes ahead, by when the one that leads to it has come.
void Work::PrefetchFinishes() const {
  const TimerSubject* const far = context_.loop.Upcoming(is_done_, 5);
  if (far == nullptr) return;

  const auto pod_of = [&](std::size_t ahead) -> const Pod* {
    const TimerSubject* const subject = context_.loop.Upcoming(is_done_, ahead);
    if (subject == nullptr) return nullptr;
    const GroupPods& pods = context_.jobs[JobId{subject->id}].pods;
    return pods.size() == 0 || pods[0] == kNo<PodId> ? nullptr : &context_.cluster.pods()[pods[0]];
  };
  Prefetch(context_.jobs[JobId{far->id}]);
  context_.waits.PrefetchClock(JobId{far->id});
  if (const Pod* pod = pod_of(3)) Prefetch(*pod);
  if (const Pod* pod = pod_of(1); pod != nullptr && pod->node != kNo<NodeId>) {
    context_.cluster.PrefetchRelease(*pod);
    kubelets_.PrefetchInUse(pod->node);
  }
}

void Work::Begin(JobId id) {
  Job& job = context_.jobs[id];
  const Duration cost = job.progress.ran > Duration{} ? WorkloadOf(job).restart_cost : Duration{};
  if (cost == Duration{}) {
    Resume(id);
    return;
  }
  job.progress.attempt = ++attempts_;
  context_.loop.Post(context_.loop.now() + cost, is_ready_, {static_cast<std::uint32_t>(id), job.progress.attempt});
}

void Work::Resume(JobId id) {
  Job& job = context_.jobs[id];
  JobProgress& progress = job.progress;
  progress.since = context_.loop.now();
  progress.gpus.Clear();
  for (const PodId pod : job.pods) progress.gpus += kubelets_.SharesIn(context_.cluster.pods()[pod].devices);
  context_.LevelsNow().gpus_working += progress.gpus;
  progress.attempt = 0;
  const GpuShare gpus = progress.gpus.total();
  if (gpus < kWholeCard && gpus > GpuShare{} && !has_warned_of_speed_) WarnOfUnknownSpeed(job);
  SetSpeed(id);
  if (job.throughput > 0) RecordLosses(job);
}

// For the report over a job's size. A few jobs of each workload are enough, so a stream pays next to nothing.
void Work::RecordLosses(const Job& job) {
  constexpr std::uint32_t kMostJobs = 16;
  const Workload& workload = WorkloadOf(job);
  const auto* work = std::get_if<FixedWork>(&workload.duration);
  if (!workload.copies || (work == nullptr && workload.count != 1U) || job.copy >= kMostJobs || job.index >= kMostJobs)
    return;
  const auto record = [&](std::string_view name, double value) {
    context_.journal.recorder().Record(SampleRecord{context_.loop.now(), SampleNameFor(name, workload.name), value});
  };
  record(kWorkSampleName, work == nullptr ? 0 : work->samples);
  const StepLosses losses = pace_.LossesOf(job);
  for (std::size_t loss = 0; loss < losses.size(); ++loss) {
    if (losses[loss] > 0) record(kStepLossNames[loss], losses[loss]);
  }
}

// The samples that are left take as long as these GPUs need. Time already done stays, and so do its checkpoints.
void Work::FitWorkTo(double throughput, Job& job) const {
  if (throughput == 0 || !std::holds_alternative<FixedWork>(WorkloadOf(job).duration)) return;
  const Duration done = job.progress.done;
  const double left =
      job.throughput > 0 ? job.throughput * Seconds(job.duration - done) : SamplesOfGroup(context_.catalog[job.series]);
  job.duration = done + FromSeconds(left / throughput);
}

// A manifest, a fraction or a type of slice may have been chosen with the duration in mind. A bare count was not.
void Work::WarnOfUnknownSpeed(const Job& job) {
  const JobSeries& series = context_.catalog[job.series];
  if (series.workload->is_paced() || job.duration == kForever) return;
  const PodTemplate& pod = *series.job->roles.front().pod;
  if (!pod.uses_node_nics || pod.gpu_milli > 0 || pod.names_its_part || !pod.node_affinity.required.empty() ||
      !pod.containers.front().requests.contains(pod.gpu_resource)) {
    return;
  }
  has_warned_of_speed_ = true;
  context_.journal.Warn(fmt::format(
      "jobs of the workload {} get only part of a card, and are taken to need their stated duration there; if that is "
      "their time on a whole card, state the part of one that they keep busy, such as gpuUse: 0.4",
      series.workload->name));
}

void Work::SetSpeed(JobId id) {
  Job& job = context_.jobs[id];
  JobProgress& progress = job.progress;
  if (WorkloadOf(job).is_paced()) {
    const Pace::Speed speed = pace_.Of(job);
    if (progress.attempt != 0 && speed.of_full == progress.speed) return;
    Settle(job);
    progress.speed = speed.of_full;
    const double at_full_speed = speed.throughput / speed.of_full;
    if (progress.attempt == 0) FitWorkTo(at_full_speed, job);
    job.throughput = at_full_speed;
  }
  progress.attempt = ++attempts_;
  if (job.duration == kForever || context_.loop.holds_still()) return;
  context_.loop.Post(progress.since + TimeFor(job.duration - progress.done, progress.speed), is_done_,
                     {static_cast<std::uint32_t>(id), progress.attempt});
}

void Work::Repace(NodeId node, DeviceSetId devices) {
  const auto is_on_those_cards = [changed = kubelets_.DevicesIn(devices)](const Device& device) {
    return std::ranges::find(changed, device.card, &Device::card) != changed.end();
  };
  for (const PodId pod : context_.cluster.PodsOn(node)) {
    if (std::ranges::none_of(kubelets_.DevicesIn(context_.cluster.pods()[pod].devices), is_on_those_cards)) continue;
    const JobId id = context_.cluster.pods()[pod].job;
    if (context_.jobs[id].is_working() && WorkloadOf(context_.jobs[id]).is_paced()) SetSpeed(id);
  }
}

void Work::Spend(Job& job, SimTime until) {
  JobProgress& progress = job.progress;
  const Duration counted = context_.ledger.Counted(progress.since, until);
  const Duration useful =
      progress.speed == 1 ? counted : std::min(counted, FromSeconds(Seconds(counted) * progress.speed));
  progress.unsaved_useful += useful;
  progress.unsaved_slowdown += counted - useful;
  progress.ran += until - std::exchange(progress.since, until);
}

void Work::Save(Job& job) const {
  JobProgress& progress = job.progress;
  context_.ledger.Keep(progress.gpus, std::exchange(progress.unsaved_useful, {}),
                       std::exchange(progress.unsaved_slowdown, {}));
}

void Work::Settle(Job& job) {
  const SimTime now = context_.loop.now();
  JobProgress& progress = job.progress;
  const Duration done = job.Done(now);
  if (const Duration safe = LastCheckpoint(done, WorkloadOf(job).checkpoint); safe > progress.done) {
    Spend(job, safe == done ? now : std::min(now, progress.since + TimeFor(safe - progress.done, progress.speed)));
    Save(job);
    job.fruitless_restarts = 0;
  }
  Spend(job, now);
  progress.done = done;
}

void Work::Stop(Job& job) {
  job.progress.attempt = 0;
  if (!job.is_working()) return;
  Settle(job);
  context_.LevelsNow().gpus_working -= job.progress.gpus;
  job.progress.since = kNever;
}

void Work::Keep(JobId id) {
  Stop(context_.jobs[id]);
  Save(context_.jobs[id]);
}

void Work::Close(JobId id) {
  Job& job = context_.jobs[id];
  if (job.is_working()) Settle(job);
  Save(job);
}

void Work::Lose(JobId id) {
  Job& job = context_.jobs[id];
  Stop(job);
  JobProgress& progress = job.progress;
  context_.ledger.Lose(progress.gpus,
                       std::exchange(progress.unsaved_useful, {}) + std::exchange(progress.unsaved_slowdown, {}));
  progress.done = LastCheckpoint(progress.done, WorkloadOf(job).checkpoint);
}

}  // namespace fakefleet

#include "sim/control/controllers/jobs.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {
namespace {

template <typename T>
std::uint32_t CountDistinct(std::vector<T>& values) {
  std::ranges::sort(values);
  return static_cast<std::uint32_t>(std::unique(values.begin(), values.end()) - values.begin());
}

// Such a job gets a row of its own, or it would read as a pod that had ended before a dump was taken.
bool EndsOnArrival(const Job& job, PodPhase state, SimTime now) {
  return now == job.submitted && (state == PodPhase::kSucceeded || state == PodPhase::kFailed);
}

const PodHistory kNoHistory;

// A job that never restarted is given its mean speed, and any other that of its last placement.
double RecordedSpeed(const Job& job) {
  const JobProgress& progress = job.progress;
  const bool has_mean = job.restarts == 0 && progress.done > Duration{};
  return has_mean ? Seconds(progress.done) / Seconds(progress.ran) : progress.speed;
}

}  // namespace

Jobs::Jobs(const RunContext& context, PodLifecycle& lifecycle)
    : context_(context),
      lifecycle_(lifecycle),
      arrivals_(context.cluster.scenario(), context.catalog),
      statistics_(SimTime{context.cluster.scenario().warmup}),
      work_(context, lifecycle.kubelets(), [this](JobId id) { Succeed(id); }),
      deadline_passes_(RegisterForJobs(Stage::kFault, &Jobs::MissDeadline)),
      backoff_ends_(RegisterForJobs(Stage::kController, &Jobs::FillSeats)),
      adoption_ends_(RegisterForJobs(Stage::kController, &Jobs::Populate)),
      next_is_due_(RegisterForJobs(Stage::kController, &Jobs::AddMembers)),
      deletion_is_seen_(RegisterForJobs(Stage::kController, &Jobs::ReplaceDeleted)) {
  jobs_arrive_ = context.loop.Register(Stage::kArrival, [this](TimerSubject) {
    while (arrivals_.next() == now()) Submit(arrivals_.Pop());
    if (arrivals_.next() != kNever) context_.loop.Post(arrivals_.next(), jobs_arrive_);
    return true;
  });
  partial_start_lasts_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    const Job& job = context_.jobs[JobId{subject.id}];
    if (job.serial != subject.serial || job.stage != JobStage::kActive) return false;
    const PartialStartWarning& warning = TemplateOf(job).partial_start;
    if (job.started != kNever && !warning.holds_after_start) return false;
    if (job.running >= warning.pods && job.running < job.seats.all().size()) context_.journal.Warn(warning.text);
    return false;
  });
  restarts_run_out_ = RegisterForJobs(Stage::kController, &Jobs::CountRestartsInPlace);
  if (arrivals_.next() != kNever) context.loop.Post(arrivals_.next(), jobs_arrive_);
  OpenOwners();
}

TimerKind Jobs::RegisterForJobs(Stage stage, void (Jobs::*action)(JobId)) {
  return context_.loop.Register(stage, [this, action](TimerSubject subject) {
    const Job& job = context_.jobs[JobId{subject.id}];
    if (job.serial != subject.serial || job.stage == JobStage::kEnded) return false;
    (this->*action)(JobId{subject.id});
    return true;
  });
}

void Jobs::Post(Duration later, TimerKind kind, JobId id) {
  context_.loop.Post(now() + later, kind, {static_cast<std::uint32_t>(id), context_.jobs[id].serial});
}

void Jobs::Submit(const JobArrival& arrival) {
  const JobSeries& series = context_.catalog[arrival.series];
  if (series.adopts) return;  // It was opened before its pods came.
  if (series.workload->history.finished && series.job->style == JobStyle::kPod) {
    RecordFinishedPod(arrival);
  } else if (series.owner != kNo<JobSeriesId>) {
    Adopt(arrival);
  } else {
    Populate(Open(arrival));
  }
}

JobId Jobs::Open(const JobArrival& arrival) {
  const JobSeries& series = context_.catalog[arrival.series];
  const JobId id = context_.jobs.Add();
  Job& job = context_.jobs[id];
  job.series = arrival.series;
  job.copy = arrival.copy;
  job.serial = ++opened_;
  job.stage = JobStage::kActive;
  job.submitted = arrival.time;
  job.duration = arrival.duration;
  job.estimate = arrival.estimate;
  context_.waits.Open(id);
  if (HasMembers(*series.job)) {
    families_.try_emplace(id);
  } else {
    job.seats.Resize(series.pods);
  }
  statistics_.Submitted(job, series);
  return id;
}

void Jobs::Populate(JobId id) {
  const JobSeries& series = context_.catalog[context_.jobs[id].series];
  if (const std::optional<PodPhase> state = series.workload->history.finished) {
    End(id, *state, kNo<MessageId>);
    return;
  }
  if (series.job->suspended) {
    context_.journal.WarnOfPod("suspended",
                               fmt::format("{} {} is suspended, paused or managed elsewhere, so it creates no pods",
                                           series.job->kind, context_.journal.NameOf(id)));
    return;
  }
  // The deadline belongs to the launcher's Job, and so runs from when that is created.
  if (series.job->deadline && series.pods_created_last == 0) Post(*series.job->deadline, deadline_passes_, id);
  if (HasMembers(*series.job)) {
    AddMembers(id);
  } else {
    FillSeats(id);
  }
}

void Jobs::FillSeats(JobId id) {
  const Job& job = context_.jobs[id];
  const JobSeries& series = context_.catalog[job.series];
  if (job.stage != JobStage::kActive) return;
  if (job.parent != kNo<JobId> || series.job->style == JobStyle::kPod) {
    const bool is_fresh = job.restarts == 0 && job.parent == kNo<JobId>;
    if (job.pods == 0) Seat(id, 0, series.first_role, job.replica, is_fresh ? series.workload->history : kNoHistory);
    return;
  }
  if (series.pods == 0) Succeed(id);
  std::uint32_t seat = 0;
  for (std::size_t role = 0; role < series.job->roles.size(); ++role) {
    const Role& pods = series.job->roles[role];
    for (std::uint32_t replica = 0; replica < pods.replicas; ++replica, ++seat) {
      if (job.seats.all()[seat] != kNo<PodId> || job.stage != JobStage::kActive) continue;
      if (pods.is_created_last && job.running + series.pods_created_last < series.pods) continue;
      if (pods.is_created_last && series.job->deadline) Post(*series.job->deadline, deadline_passes_, id);
      Seat(id, seat, IdAt<PodSeriesId>(Index(series.first_role) + role), replica, kNoHistory);
    }
  }
}

void Jobs::Seat(JobId id, std::uint32_t seat, PodSeriesId series, std::uint32_t replica, const PodHistory& history) {
  Job& job = context_.jobs[id];
  const PodId created = lifecycle_.Create(id, series, replica);
  Pod& pod = context_.cluster.pods()[created];
  pod.seat = seat;
  if (TemplateOf(job).style == JobStyle::kPerNode && series == context_.catalog[job.series].first_role) {
    pod.only_node = NodeId{replica};
  }
  job.seats.all()[seat] = created;
  ++job.pods;
  if (!history.terminating) Queue(id, *context_.catalog[series].pod);
  lifecycle_.Submit(created, history);
}

// A pod that names its node stands in no queue, and a DaemonSet is a part of its nodes rather than work for them.
void Jobs::Queue(JobId id, const PodTemplate& pod) {
  if (pod.node_name.empty() && TemplateOf(context_.jobs[id]).style != JobStyle::kPerNode) context_.waits.Begin(id);
}

void Jobs::OnPodRunning(PodId pod) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  const JobSeries& series = context_.catalog[job.series];
  if (++job.running == job.seats.all().size()) {
    if (job.stage == JobStage::kActive) Start(id);
  } else if (job.running + series.pods_created_last == series.pods && series.pods_created_last > 0) {
    Post({}, backoff_ends_, id);
  } else if (job.running == series.job->partial_start.pods) {
    WatchPartialStart(id);
  }
}

void Jobs::WatchPartialStart(JobId id) {
  constexpr std::chrono::minutes kTimeToBindTheRest{1};
  if (TemplateOf(context_.jobs[id]).partial_start.pods > 0) Post(kTimeToBindTheRest, partial_start_lasts_, id);
}

void Jobs::Start(JobId id) {
  Job& job = context_.jobs[id];
  const bool is_first_time = job.started == kNever;
  job.started = std::min(job.started, now());
  context_.waits.End(id);
  job.failures_in_a_row = 0;
  job.nodes = job.racks = 1;
  if (job.pods > 1) {
    std::vector<NodeId> nodes;
    std::vector<RackId> racks;
    for (const PodId seated : job.seats.all()) {
      const Pod& pod = context_.cluster.pods()[seated];
      const PodSeries& series = context_.catalog[pod.series];
      if (series.role->is_launcher && series.gpus == GpuShare{}) continue;
      nodes.push_back(pod.node);
      racks.push_back(context_.cluster.racks().RackOf(pod.node));
    }
    job.nodes = CountDistinct(nodes);
    job.racks = CountDistinct(racks);
  }
  work_.Begin(id);
  if (job.parent != kNo<JobId>) OnMemberStarted(job, is_first_time);
}

void Jobs::Unseat(PodId pod, PodPhase phase, bool is_whole_job) {
  const Pod& leaving = context_.cluster.pods()[pod];
  Job& job = context_.jobs[leaving.job];
  const std::uint32_t seat = leaving.seat;
  if (leaving.state == PodState::kRunning) --job.running;
  lifecycle_.End(pod, phase, is_whole_job);
  job.seats.all()[seat] = kNo<PodId>;
  --job.pods;
}

void Jobs::Succeed(JobId id) {
  const JobId parent = context_.jobs[id].parent;
  const std::uint32_t replica = context_.jobs[id].replica;
  End(id, PodPhase::kSucceeded, kNo<MessageId>);
  if (parent != kNo<JobId>) OnMemberSucceeded(parent, replica);
}

void Jobs::MissDeadline(JobId id) { Fail(id, "DeadlineExceeded", "Job was active longer than specified deadline"); }

void Jobs::Fail(JobId id, std::string_view reason, std::string_view message) {
  context_.journal.Event("job/" + context_.journal.NameOf(id), reason, std::string(message));
  End(id, PodPhase::kFailed, context_.journal.Intern(reason, message));
}

void Jobs::End(JobId id, PodPhase state, MessageId why) {
  Job& job = context_.jobs[id];
  const JobSeries& series = context_.catalog[job.series];
  if (state == PodPhase::kSucceeded) {
    work_.Keep(id);
  } else {
    work_.Lose(id);
  }
  context_.waits.End(id);
  const bool is_one_row = IsOneRow(job) && !EndsOnArrival(job, state, now());
  Record(id, state);
  job.stage = JobStage::kEnded;
  if (job.parent != kNo<JobId>) {
    families_[job.parent].members.erase(job.replica);
  } else if (HasMembers(*series.job)) {
    for (const auto& [replica, member] : std::exchange(families_[id].members, {})) End(member, state, why);
    families_.erase(id);
    daemons_.erase(id);
  }

  GpuShare kept;
  for (const PodId seated : job.seats.all()) {
    if (seated == kNo<PodId>) continue;
    Pod& pod = context_.cluster.pods()[seated];
    if (series.job->keeps_workers && !context_.catalog[pod.series].role->is_launcher) {
      kept += context_.catalog[pod.series].gpus;
      continue;
    }
    if (pod.message == kNo<MessageId>) pod.message = why;
    Unseat(seated, state, is_one_row);
  }
  if (kept > GpuShare{}) {
    context_.journal.WarnOfPod(
        "kept", fmt::format("{} {} has ended, but its workers keep their {:g} GPUs; set cleanPodPolicy to Running",
                            series.job->kind, context_.journal.NameOf(id), Cards(kept)));
  }
  if (job.pods == 0) Remove(id);
}

void Jobs::Remove(JobId id) {
  context_.demand.Forget(id);
  context_.jobs.Remove(id);
}

// A bare pod that ran once, from its binding and at full speed, says all there is to say about its job.
bool Jobs::IsOneRow(const Job& job) const {
  const JobSeries& series = context_.catalog[job.series];
  return series.job->style == JobStyle::kPod && job.restarts == 0 && job.pods == 1 && !series.workload->is_paced() &&
         context_.cluster.pods()[job.seats.all().front()].bound == job.started;
}

void Jobs::Record(JobId id, PodPhase state) {
  const Job& job = context_.jobs[id];
  if (job.throughput > 0) statistics_.Paced(job, job.throughput * RecordedSpeed(job));
  if (job.parent != kNo<JobId>) return;
  const JobSeries& series = context_.catalog[job.series];
  const std::optional<Duration> wait = context_.waits.Of(id);
  const bool has_ended = state == PodPhase::kSucceeded || state == PodPhase::kFailed;
  statistics_.Closed(job, series, state, now(), wait);
  if (!has_ended) statistics_.LeftOpen(job, series, context_.waits.IsQueued(id));
  if (series.job->style == JobStyle::kPerNode) {
    const Family& family = families_.at(id);
    statistics_.Asked(job, series, series.gpus * (std::ssize(family.members) + family.succeeded), now());
  } else if (!series.job->suspended && !series.workload->history.finished) {
    statistics_.Asked(job, series, series.gpus, now());
  }
  if (IsOneRow(job) && !EndsOnArrival(job, state, now())) return;
  JobRecord record{.series = job.series,
                   .copy = job.copy,
                   .state = state,
                   .nodes = job.nodes,
                   .racks = job.racks,
                   .restarts = job.restarts,
                   .submitted = job.submitted,
                   .started = job.started,
                   .finished = has_ended ? now() : kNever,
                   .wait = wait};
  if (job.throughput > 0 || (series.workload->gpu_use && job.progress.ran > Duration{})) {
    const double speed = RecordedSpeed(job);
    record.slowdown = 1 / speed;
    if (job.throughput > 0) record.throughput = job.throughput * speed;
  }
  context_.journal.recorder().Record(record);
}

void Jobs::Close(Metrics& metrics) {
  for (const JobId id : context_.jobs.ids()) {
    const Job& job = context_.jobs[id];
    if (job.stage == JobStage::kVacant) continue;
    const JobSeries& series = context_.catalog[job.series];
    const bool is_one_row = IsOneRow(job);
    const bool is_parent = job.parent == kNo<JobId> && HasMembers(*series.job);
    const bool runs = is_parent ? job.started != kNever : job.running > 0 && job.running == job.seats.all().size();
    work_.Close(id);
    if (job.stage != JobStage::kEnded) Record(id, runs ? PodPhase::kRunning : PodPhase::kPending);
    for (const PodId pod : job.seats.all()) {
      if (pod != kNo<PodId>) context_.journal.Write(pod, context_.cluster.pods()[pod].phase, is_one_row);
    }
  }
  metrics[Metric::kPodsSucceeded] = metrics.Total(Metric::kPodsSucceeded) + static_cast<double>(succeeded_before_);
  metrics[Metric::kPodsFailed] = metrics.Total(Metric::kPodsFailed) + static_cast<double>(failed_before_);
  statistics_.Report(metrics, now(), context_.ledger.levels().gpus);
}

}  // namespace fakefleet

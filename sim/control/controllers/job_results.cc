#include "sim/control/controllers/job_results.h"

namespace fakefleet {
namespace {

// A job that never restarted is given its mean speed, and any other that of its last placement.
double RecordedSpeed(const Job& job) {
  const JobProgress& progress = job.progress;
  const bool has_mean = job.restarts == 0 && progress.done > Duration{};
  return has_mean ? Seconds(progress.done) / Seconds(progress.ran) : progress.speed;
}

// A bare pod that ran once, from its binding and at full speed, says all there is to say about its job.
bool IsOneRow(const Job& job, const JobSeries& series, const Pods& pods) {
  return !series.job->has_controller && job.restarts == 0 && job.existing == 1 && !series.workload->is_paced() &&
         pods[job.pods[0]].bound == job.started;
}

}  // namespace

bool JobResults::Record(JobId id, PodPhase state, std::int64_t times) {
  const Job& job = context_.jobs[id];
  if (job.throughput > 0) statistics_.Paced(job, job.throughput * RecordedSpeed(job));
  if (job.parent != kNo<JobId>) return false;
  const JobSeries& series = context_.catalog[job.series];
  const SimTime now = context_.loop.now();
  const std::optional<Duration> wait = context_.waits.Of(id);
  const bool has_ended = state == PodPhase::kSucceeded || state == PodPhase::kFailed;
  statistics_.Closed(job, series, state, now, wait);
  if (!has_ended) statistics_.LeftOpen(job, series, context_.waits.IsQueued(id));
  if (!series.job->suspended && !series.workload->history.finished) statistics_.Asked(job, series, times, now);
  // One that ends on arrival needs a row of its own, or it would read as a pod that had ended before a dump was taken.
  if (IsOneRow(job, series, context_.cluster.pods()) && !(has_ended && now == job.submitted)) return true;
  JobRecord record{.series = job.series,
                   .copy = job.copy,
                   .state = state,
                   .nodes = job.nodes,
                   .racks = job.racks,
                   .restarts = job.restarts,
                   .submitted = job.submitted,
                   .started = job.started,
                   .finished = has_ended ? now : kNever,
                   .wait = wait};
  if (job.throughput > 0 || (series.workload->gpu_use && job.progress.ran > Duration{})) {
    const double speed = RecordedSpeed(job);
    record.slowdown = 1 / speed;
    if (job.throughput > 0) record.throughput = job.throughput * speed;
  }
  context_.journal.recorder().Record(record);
  return false;
}

void JobResults::RecordFinishedPod(JobSeriesId id) {
  const JobSeries& series = context_.catalog[id];
  const PodHistory& history = series.workload->history;
  const SimTime now = context_.loop.now();
  const NodeId node = context_.catalog[series.first_role].named_node;
  const bool is_bare = series.owner == kNo<JobSeriesId>;
  ++(history.finished == PodPhase::kSucceeded ? succeeded_before_ : failed_before_);
  if (is_bare) {
    const Job job{.series = id, .submitted = now};
    statistics_.Submitted(job, series);
    statistics_.Closed(job, series, *history.finished, now, /*wait=*/std::nullopt);
  }
  context_.journal.Write({.series = series.first_role,
                          .node = node,
                          .phase = *history.finished,
                          .is_whole_job = is_bare,
                          .message = context_.journal.Intern(history.reason, history.message),
                          .submitted = now,
                          .bound = node == kNo<NodeId> ? kNever : now,
                          .finished = now});
}

void JobResults::Report(RunResult& result) {
  Metrics& metrics = result.metrics;
  metrics[Metric::kPodsSucceeded] = metrics.Total(Metric::kPodsSucceeded) + static_cast<double>(succeeded_before_);
  metrics[Metric::kPodsFailed] = metrics.Total(Metric::kPodsFailed) + static_cast<double>(failed_before_);
  statistics_.Report(result, context_.loop.now(), context_.catalog, context_.ledger.GpusForLoad());
}

}  // namespace fakefleet

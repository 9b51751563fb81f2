#include "sim/ledger/job_statistics.h"

#include <algorithm>

#include "models/results/metrics.h"

namespace fakefleet {
namespace {

bool IsBatch(const Workload& workload) {
  return !workload.trace && std::holds_alternative<AllAtOnce>(workload.arrival);
}

bool IsInStreamOf(const JobSeries& series, GpuResourceId resource) {
  return !IsBatch(*series.workload) && (series.gpus == GpuShare{} || series.shares[resource] > GpuShare{});
}

}  // namespace

void JobStatistics::Submitted(const Job& job, const JobSeries& series) {
  ++submitted_;
  for (const GpuResourceId resource : IdsBelow<GpuResourceId>(loads_.size())) {
    Stream& stream = loads_[resource].stream;
    if (!IsInStreamOf(series, resource) || (stream.instants > 0 && job.submitted == stream.last)) continue;
    if (stream.instants++ == 0) stream.first = job.submitted;
    stream.last = job.submitted;
  }
}

void JobStatistics::Closed(const Job& job, const JobSeries& series, PodPhase state, SimTime now,
                           std::optional<Duration> wait) {
  ++closed_;
  if (state == PodPhase::kSucceeded) ++completed_;
  if (state == PodPhase::kFailed) ++failed_;
  if (series.workload->history.finished) return;  // All its time lies before the run.
  if (job.started == kNever) ++never_started_;
  if (job.submitted < warm_) return;
  if (wait) {
    has_timed_start_ = has_timed_start_ || job.started != kNever;
    waits_.push_back(*wait);
    gpu_seconds_waited_ += Cards(series.gpus) * Seconds(*wait);
    gpus_with_waits_ += Cards(series.gpus);
  }
  if (state == PodPhase::kSucceeded) {
    completion_seconds_ += Seconds(now - job.submitted);
    ++completions_timed_;
  }
}

void JobStatistics::LeftOpen(const Job& job, const JobSeries& series, bool is_queued) {
  if (is_queued && job.started != kNever && job.submitted >= warm_) ++open_.requeued;
  if (job.duration != kForever && !series.job->suspended) ++open_.unfinished;
}

void JobStatistics::Asked(const Job& job, const JobSeries& series, std::int64_t times, SimTime now) {
  const double seconds = Rounds(series) * Seconds(job.duration == kForever ? now - job.submitted : job.duration);
  for (const GpuResourceId resource : IdsBelow<GpuResourceId>(loads_.size())) {
    auto& [gpus_asked, gpu_seconds_offered, stream, by_series] = loads_[resource];
    const GpuShare gpus = series.shares[resource] * times;
    gpus_asked += gpus;
    gpu_seconds_offered += Cards(gpus) * seconds;
    OfSeries& own = by_series.Reach(job.series);
    own.gpus += Cards(gpus);
    own.gpu_seconds += Cards(gpus) * seconds;
    // N arrivals span N - 1 gaps, so with the first a stream that fits exactly would seem not to.
    if (!IsInStreamOf(series, resource) || job.submitted <= std::max(stream.first, series.workload->start)) continue;
    ++stream.jobs;
    stream.seconds += seconds;
    stream.gpu_seconds += Cards(gpus) * seconds;
    own.gpu_seconds_in_stream += Cards(gpus) * seconds;
  }
}

// The GPUs that the stream would keep busy. Null unless it lasts for ten times its mean job, or until the end of a run
// that leaves jobs open.
std::optional<double> JobStatistics::SustainedGpus(const Stream& stream, SimTime end) const {
  constexpr double kSteadyLengths = 10;
  const auto& [first, last, instants, jobs, seconds, gpu_seconds] = stream;
  if (instants < 3 || jobs == 0) return std::nullopt;
  const double span = Seconds(last - first);
  const bool is_cut_short =
      completed_ + failed_ < submitted_ && ArrivalsGoOn(Seconds(first), Seconds(last), instants, Seconds(end));
  if (!is_cut_short && span < kSteadyLengths * seconds / jobs) return std::nullopt;
  return gpu_seconds / span;
}

void JobStatistics::ReportLoads(RunResult& result, SimTime end, const Catalog& catalog,
                                const GpuShares& cluster_gpus) const {
  const bool is_any_asked_for =
      std::ranges::any_of(loads_, [](const Load& load) { return load.gpus_asked > GpuShare{}; });
  const Load none;
  for (const GpuResourceId resource : IdsBelow<GpuResourceId>(result.resources.size())) {
    const Load& own = Index(resource) < loads_.size() ? loads_[resource] : none;
    Crowding crowding(catalog, resource);
    const auto factor = [&](double OfSeries::* amount) {
      Crowding::Asked asked;
      for (const JobSeriesId id : IdsBelow<JobSeriesId>(own.by_series.size())) {
        if (const double each = own.by_series[id].*amount; each > 0) asked.emplace_back(id, each);
      }
      return crowding.Factor(asked);
    };
    Metrics& metrics = result.resources[Index(resource)].metrics;
    const double span = Seconds(own.stream.last > SimTime{} ? own.stream.last : end),
                 gpus = Cards(cluster_gpus[resource]);
    const double offered = span == 0 ? Cards(own.gpus_asked) * factor(&OfSeries::gpus)
                                     : own.gpu_seconds_offered / span * factor(&OfSeries::gpu_seconds);
    metrics[Metric::kOfferedLoad] = Ratio(offered, gpus);
    if (const std::optional<double> sustained = SustainedGpus(own.stream, end)) {
      metrics[Metric::kSustainedLoad] = Ratio(*sustained * factor(&OfSeries::gpu_seconds_in_stream), gpus);
    }
    if (is_any_asked_for && own.gpus_asked == GpuShare{}) continue;
    for (const Metric load : {Metric::kOfferedLoad, Metric::kSustainedLoad}) {
      result.metrics[load] = std::max(result.metrics[load], metrics[load]);
    }
  }
}

void JobStatistics::Report(RunResult& result, SimTime end, const Catalog& catalog, const GpuShares& cluster_gpus) {
  Metrics& metrics = result.metrics;
  metrics[Metric::kJobs] = static_cast<double>(submitted_);
  metrics[Metric::kJobsCompleted] = static_cast<double>(completed_);
  metrics[Metric::kJobsFailed] = static_cast<double>(failed_);
  if (samples_) metrics[Metric::kThroughput] = Ratio(*samples_, Seconds(end));
  metrics[Metric::kJobsNeverStarted] = static_cast<double>(never_started_);
  metrics[Metric::kJctMean] = Ratio(completion_seconds_, static_cast<double>(completions_timed_));
  ReportLoads(result, end, catalog, cluster_gpus);

  // If no job started, the waits so far say only how long the run was.
  if (!has_timed_start_) return;
  double waited = 0;
  for (const Duration wait : waits_) waited += Seconds(wait);
  metrics[Metric::kWaitMean] = waited / static_cast<double>(waits_.size());
  metrics[Metric::kWaitGpuWeighted] = Ratio(gpu_seconds_waited_, gpus_with_waits_);
  auto sorted_up_to = waits_.begin();
  for (const auto& [metric, percent] :
       {std::pair{Metric::kWaitP50, 50U}, {Metric::kWaitP95, 95U}, {Metric::kWaitP99, 99U}}) {
    // By nearest rank: the shortest wait that so many jobs did not exceed.
    const auto rank = waits_.begin() + static_cast<std::ptrdiff_t>(((waits_.size() * percent + 99) / 100) - 1);
    std::nth_element(std::exchange(sorted_up_to, rank), rank, waits_.end());
    metrics[metric] = Seconds(*rank);
  }
}

}  // namespace fakefleet

#include "sim/ledger/job_statistics.h"

#include <algorithm>

#include "models/results/metrics.h"

namespace fakefleet {
namespace {

bool IsBatch(const Workload& workload) {
  return !workload.trace && std::holds_alternative<AllAtOnce>(workload.arrival);
}

}  // namespace

void JobStatistics::Submitted(const Job& job, const JobSeries& series) {
  ++submitted_;
  if (IsBatch(*series.workload) || (stream_.instants > 0 && job.submitted == stream_.last)) return;
  if (stream_.instants++ == 0) stream_.first = job.submitted;
  stream_.last = job.submitted;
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

void JobStatistics::Asked(const Job& job, const JobSeries& series, GpuShare gpus, SimTime now) {
  gpus_asked_ += gpus;
  const double seconds = Rounds(series) * Seconds(job.duration == kForever ? now - job.submitted : job.duration);
  gpu_seconds_offered_ += Cards(gpus) * seconds;
  // N arrivals span N - 1 gaps, so with the first a stream that fits exactly would seem not to.
  if (IsBatch(*series.workload) || job.submitted <= std::max(stream_.first, series.workload->start)) return;
  ++stream_.jobs;
  stream_.seconds += seconds;
  stream_.gpu_seconds += Cards(gpus) * seconds;
}

// The GPUs that the stream would keep busy. Null unless it lasts for ten times its mean job, or until the end of a run
// that leaves jobs open.
std::optional<double> JobStatistics::SustainedGpus(SimTime end) const {
  constexpr double kSteadyLengths = 10;
  const auto& [first, last, instants, jobs, seconds, gpu_seconds] = stream_;
  if (instants < 3 || jobs == 0) return std::nullopt;
  const double span = Seconds(last - first);
  const bool is_cut_short =
      completed_ + failed_ < submitted_ && ArrivalsGoOn(Seconds(first), Seconds(last), instants, Seconds(end));
  if (!is_cut_short && span < kSteadyLengths * seconds / jobs) return std::nullopt;
  return gpu_seconds / span;
}

void JobStatistics::Report(Metrics& metrics, SimTime end, GpuShare cluster_gpus) {
  metrics[Metric::kJobs] = static_cast<double>(submitted_);
  metrics[Metric::kJobsCompleted] = static_cast<double>(completed_);
  metrics[Metric::kJobsFailed] = static_cast<double>(failed_);
  if (samples_) metrics[Metric::kThroughput] = Ratio(*samples_, Seconds(end));
  metrics[Metric::kJobsNeverStarted] = static_cast<double>(never_started_);
  metrics[Metric::kJctMean] = Ratio(completion_seconds_, static_cast<double>(completions_timed_));
  const double span = Seconds(stream_.last > SimTime{} ? stream_.last : end);
  metrics[Metric::kOfferedLoad] =
      Ratio(span == 0 ? Cards(gpus_asked_) : gpu_seconds_offered_ / span, Cards(cluster_gpus));
  if (const std::optional<double> gpus = SustainedGpus(end)) {
    metrics[Metric::kSustainedLoad] = Ratio(*gpus, Cards(cluster_gpus));
  }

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

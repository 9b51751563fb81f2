#include "sim/ledger/job_statistics.h"

#include <algorithm>

namespace fakefleet {

void JobStatistics::Submitted(const Job& job, const JobSeries& series) {
  ++submitted_;
  stream_.Arrived(*series.workload, job.submitted);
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
  stream_.Asked(*series.workload, job.submitted, Cards(gpus), seconds);
}

void JobStatistics::Report(Metrics& metrics, SimTime end, GpuShare cluster_gpus) {
  metrics[Metric::kJobs] = static_cast<double>(submitted_);
  metrics[Metric::kJobsCompleted] = static_cast<double>(completed_);
  metrics[Metric::kJobsFailed] = static_cast<double>(failed_);
  if (samples_) metrics[Metric::kThroughput] = Ratio(*samples_, Seconds(end));
  metrics[Metric::kJobsNeverStarted] = static_cast<double>(never_started_);
  metrics[Metric::kJctMean] = Ratio(completion_seconds_, static_cast<double>(completions_timed_));
  const double span = Seconds(stream_.last_arrival() > SimTime{} ? stream_.last_arrival() : end);
  metrics[Metric::kOfferedLoad] =
      Ratio(span == 0 ? Cards(gpus_asked_) : gpu_seconds_offered_ / span, Cards(cluster_gpus));
  if (const std::optional<double> gpus = stream_.Gpus(end, completed_ + failed_ < submitted_)) {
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

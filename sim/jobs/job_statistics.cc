#include "sim/jobs/job_statistics.h"

#include <algorithm>

namespace fakefleet {

void JobStatistics::Submitted(const Job& job, const JobSeries& series) {
  ++submitted_;
  const Workload& workload = *series.workload;
  if (workload.trace || !std::holds_alternative<AllAtOnce>(workload.arrival)) last_stream_arrival_ = job.submitted;
}

void JobStatistics::Closed(const Job& job, const JobSeries& series, PodPhase state, SimTime now) {
  ++closed_;
  if (state == PodPhase::kSucceeded) ++completed_;
  if (state == PodPhase::kFailed) ++failed_;
  if (series.workload->history.finished) return;  // All its time lies before the run.
  if (job.started == kNever) ++never_started_;
  gpus_asked_ += series.gpus;
  gpu_seconds_offered_ +=
      Cards(series.gpus) * Rounds(series) * Seconds(job.duration == kForever ? now - job.submitted : job.duration);
  if (job.submitted < warm_) return;
  waits_.push_back(std::min(job.started, now) - job.submitted);
  if (state == PodPhase::kSucceeded) {
    completion_seconds_ += Seconds(now - job.submitted);
    ++completions_timed_;
  }
}

void JobStatistics::Report(Metrics& metrics, SimTime end, GpuShare cluster_gpus) {
  const auto ratio = [](double top, auto bottom) { return bottom == 0 ? 0 : top / static_cast<double>(bottom); };
  metrics["jobs"] = static_cast<double>(submitted_);
  metrics["jobs_completed"] = static_cast<double>(completed_);
  metrics["jobs_failed"] = static_cast<double>(failed_);
  metrics["throughput"] = ratio(samples_, Seconds(end));
  metrics["jobs_never_started"] = static_cast<double>(never_started_);
  metrics["jct_mean_s"] = ratio(completion_seconds_, completions_timed_);

  double waited = 0;
  for (const Duration wait : waits_) waited += Seconds(wait);
  metrics["wait_mean_s"] = ratio(waited, waits_.size());
  auto sorted_up_to = waits_.begin();
  for (const std::size_t percent : {50, 95, 99}) {
    // By nearest rank: the shortest wait that so many jobs did not exceed.
    const auto rank = waits_.begin() +
                      static_cast<std::ptrdiff_t>(std::max<std::size_t>(1, (waits_.size() * percent + 99) / 100) - 1);
    std::nth_element(std::exchange(sorted_up_to, rank), rank, waits_.end());
    metrics["wait_p" + std::to_string(percent) + "_s"] = waits_.empty() ? 0 : Seconds(*rank);
  }

  const double span = Seconds(last_stream_arrival_ > SimTime{} ? last_stream_arrival_ : end);
  metrics["offered_load"] = ratio(span == 0 ? Cards(gpus_asked_) : gpu_seconds_offered_ / span, Cards(cluster_gpus));
}

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/results/metrics.h"
#include "sim/cluster/catalog.h"
#include "sim/cluster/job.h"

namespace fakefleet {

// The jobs that the end of a run left open, of which its metrics hold only a part.
struct OpenJobs {
  std::uint64_t requeued = 0;    // They had started, and were queued again or in part.
  std::uint64_t unfinished = 0;  // They have a duration, and so were meant to end.
};

// Waits, completion times and the offered load.
class JobStatistics {
 public:
  explicit JobStatistics(SimTime warm) : warm_(warm) {}

  void Submitted(const Job& job, const JobSeries& series);
  // Once for each job: when it ends, or else when the run does.
  void Closed(const Job& job, const JobSeries& series, PodPhase state, SimTime now, std::optional<Duration> wait);
  // Also, for one that the run's end closes.
  void LeftOpen(const Job& job, const JobSeries& series, bool is_queued);
  // Once, for a job that adds to the offered load. `gpus` are those of all the pods that it has at once.
  void Asked(const Job& job, const JobSeries& series, GpuShare gpus, SimTime now);

  // For a job with a profile, when it is closed.
  void Paced(const Job& job, double throughput) {
    samples_ = samples_.value_or(0) + (throughput * Seconds(job.progress.ran));
  }

  [[nodiscard]] std::uint64_t closed() const { return closed_; }
  [[nodiscard]] std::uint64_t submitted() const { return submitted_; }
  [[nodiscard]] OpenJobs open() const { return open_; }
  void Report(Metrics& metrics, SimTime end, GpuShare cluster_gpus);

 private:
  // Jobs that keep arriving. Only they can overload a cluster: a batch or a burst is worked off, however large it is.
  struct Stream {
    SimTime first{}, last{};
    std::uint64_t instants = 0;
    double jobs = 0, seconds = 0, gpu_seconds = 0;
  };

  [[nodiscard]] std::optional<double> SustainedGpus(SimTime end) const;

  SimTime warm_;
  std::uint64_t submitted_ = 0, closed_ = 0, completed_ = 0, failed_ = 0, never_started_ = 0;
  OpenJobs open_;
  std::vector<Duration> waits_;
  double gpu_seconds_waited_ = 0, gpus_with_waits_ = 0;
  bool has_timed_start_ = false;
  double completion_seconds_ = 0;
  std::uint64_t completions_timed_ = 0;
  double gpu_seconds_offered_ = 0;
  std::optional<double> samples_;  // Null until a job with a profile has run.
  GpuShare gpus_asked_;
  Stream stream_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/results/run_result.h"
#include "sim/cluster/catalog.h"
#include "sim/cluster/job.h"
#include "sim/ledger/crowding.h"

namespace fakefleet {

// The jobs that the end of a run left open, of which its metrics hold only a part.
struct OpenJobs {
  std::uint64_t requeued = 0;    // They had started, and were queued again or in part.
  std::uint64_t unfinished = 0;  // They have a duration, and so were meant to end.
};

// Waits, completion times and the offered load.
class JobStatistics {
 public:
  // `resources` is the number of those that jobs may ask for.
  JobStatistics(SimTime warm, std::size_t resources) : warm_(warm), loads_(resources) {}

  void Submitted(const Job& job, const JobSeries& series);
  // Once for each job: when it ends, or else when the run does.
  void Closed(const Job& job, const JobSeries& series, PodPhase state, SimTime now, std::optional<Duration> wait);
  // Also, for one that the run's end closes.
  void LeftOpen(const Job& job, const JobSeries& series, bool is_queued);
  // Once, for a job that adds to the offered load. It asks for its series' GPUs so many `times` at once.
  void Asked(const Job& job, const JobSeries& series, std::int64_t times, SimTime now);

  // For a job with a profile, when it is closed.
  void Paced(const Job& job, double throughput) {
    samples_ = samples_.value_or(0) + (throughput * Seconds(job.progress.ran));
  }

  [[nodiscard]] std::uint64_t closed() const { return closed_; }
  [[nodiscard]] std::uint64_t submitted() const { return submitted_; }
  [[nodiscard]] OpenJobs open() const { return open_; }
  // `result.resources` must be in the order of their ids. The run's loads are those of its most loaded resource.
  void Report(RunResult& result, SimTime end, const Catalog& catalog, const GpuShares& cluster_gpus);

 private:
  // Jobs that keep arriving. Only they can overload a cluster: a batch or a burst is worked off, however large it is.
  struct Stream {
    SimTime first{}, last{};
    std::uint64_t instants = 0;
    double jobs = 0, seconds = 0, gpu_seconds = 0;
  };

  struct OfSeries {
    double gpus = 0, gpu_seconds = 0, gpu_seconds_in_stream = 0;
  };

  // On one resource. Jobs that ask for no GPUs are in the stream of each.
  struct Load {
    GpuShare gpus_asked;
    double gpu_seconds_offered = 0;
    Stream stream;
    IdVector<JobSeriesId, OfSeries> by_series;
  };

  [[nodiscard]] std::optional<double> SustainedGpus(const Stream& stream, SimTime end) const;
  void ReportLoads(RunResult& result, SimTime end, const Catalog& catalog, const GpuShares& cluster_gpus) const;

  SimTime warm_;
  std::uint64_t submitted_ = 0, closed_ = 0, completed_ = 0, failed_ = 0, never_started_ = 0;
  OpenJobs open_;
  std::vector<Duration> waits_;
  double gpu_seconds_waited_ = 0, gpus_with_waits_ = 0;
  bool has_timed_start_ = false;
  double completion_seconds_ = 0;
  std::uint64_t completions_timed_ = 0;
  std::optional<double> samples_;  // Null until a job with a profile has run.
  IdVector<GpuResourceId, Load> loads_;
};

}  // namespace fakefleet

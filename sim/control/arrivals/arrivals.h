#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "models/core/amount.h"
#include "models/core/random.h"
#include "sim/cluster/catalog.h"
#include "sim/core/ordered_queue.h"

namespace fakefleet {

struct JobArrival {
  SimTime time{};
  JobSeriesId series{};
  std::uint32_t copy = 0;
  Duration duration{};
  Duration estimate = kForever;
};

// How long a scheduler is told that such a job will run.
Duration EstimateOf(const JobSeries& series, Duration duration);

// The workload of the packing experiment in Weng et al., "Beware of Fragmentation": the positions in `demands` of the
// jobs that arrive, in order. Each is there once at most, unless all are: then repeats follow, until the jobs ask for
// about `target`. Some demand must be above zero.
std::vector<std::uint32_t> DrawSaturation(std::span<const GpuShare> demands, GpuShare target, RandomStream random);

// Draws the jobs of every workload, one at a time, in the order of their arrival and then of the input.
// What it draws depends on the seed and each workload's own name alone, never on the policy or on other workloads.
class Arrivals {
 public:
  // Both must outlive it.
  Arrivals(const Scenario& scenario, const Catalog& catalog);

  // kNever when no job is left, or none before the scenario's `until`.
  [[nodiscard]] SimTime next() const { return due_.empty() ? kNever : due_.front().time; }
  JobArrival Pop();
  // Absent if some workload goes on until the run ends.
  [[nodiscard]] std::optional<std::uint64_t> total() const { return total_; }

 private:
  struct Stream {
    const Workload* workload;
    RandomStream gaps, durations, sizes;
    double mean_gap_s = 0;  // Of Poisson arrivals; 0 for the others.
    std::uint32_t drawn = 0;
    std::vector<std::uint32_t> saturation;  // The rows of a trace with `saturate`, as they arrive.
  };
  struct Due {
    SimTime time;
    std::uint32_t stream;
  };
  struct Earlier {
    bool operator()(const Due& a, const Due& b) const {
      return a.time == b.time ? a.stream < b.stream : a.time < b.time;
    }
  };

  // The mean duration of its jobs, weighted by their GPUs if their sizes decide it.
  double MeanSecondsOf(const Workload& workload, std::size_t position);
  void Plan(std::uint32_t stream, SimTime previous);
  [[nodiscard]] JobArrival FromTrace(std::uint32_t stream, SimTime time) const;
  [[nodiscard]] static std::optional<std::uint64_t> CountOf(const Stream& stream);

  const Catalog& catalog_;
  SimTime horizon_;
  std::optional<std::uint64_t> total_ = 0;
  std::vector<Stream> streams_;
  std::map<JobSeriesId, Duration> work_times_;  // Of the series with fixed work.
  OrderedQueue<Due, Earlier> due_;
};

}  // namespace fakefleet

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "models/results/metrics.h"

// What users ask of a metric, perhaps for only some of the jobs.
namespace fakefleet {

// The metrics that a group of jobs has, and so those that take filters.
inline constexpr std::array kJobMetrics{Metric::kJobs,     Metric::kJobsCompleted, Metric::kJobsNeverStarted,
                                        Metric::kWaitMean, Metric::kWaitP50,       Metric::kWaitP95,
                                        Metric::kWaitP99,  Metric::kJctMean,       Metric::kWaitGpuWeighted};

enum class Relation : std::uint8_t { kAtMost, kAtLeast, kEqual, kBelow, kAbove };

// `wait_p95_s{gpus>=64}<=3600`
struct Target {
  struct Filter {
    std::string field;  // gpus, queue, namespace or workload
    Relation relation = Relation::kEqual;
    double gpus = 0;
    std::string name;
  };
  std::string text;
  Metric metric{};
  std::vector<Filter> filters;
  Relation relation = Relation::kAtMost;
  double bound = 0;
};

// `wait_p95_s{gpus>=64}:10%`: how much worse than its baseline an arm of a comparison may be.
struct Tolerance {
  std::string text;
  Metric metric{};  // One way is better for it.
  std::vector<Target::Filter> filters;
  double margin = 0;
  bool is_share = false;  // Of the baseline's mean. Otherwise the margin is in the metric's unit.
};

}  // namespace fakefleet

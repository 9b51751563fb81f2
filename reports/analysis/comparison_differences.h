#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/results/metrics.h"
#include "reports/analysis/statistics.h"

// Two arms' metrics, paired by seed.
namespace fakefleet {

// Those of one arm, or of a group of its jobs.
struct SeedMetrics {
  std::vector<Metrics> seeds;
  std::size_t looks = 1;  // How many rounds of seeds the sweep may run. Intervals allow for a look after each.
};

enum class MetricVerdict : std::uint8_t {
  kSame,  // In every seed.
  kBetter,
  kWorse,
  kNoise,       // The interval holds zero.
  kUnmeasured,  // One side has nothing to measure, such as a completion time when no job completed.
  kWaste,       // The allocation differs, but mostly in GPUs that do no useful work.
};

struct Difference {
  MeanEstimate estimate;
  MetricVerdict verdict = MetricVerdict::kSame;  // With one seed, it goes by the sign alone.
};

// Both go by the seeds that measured it.
MeanEstimate EstimateOf(const SeedMetrics& arm, Metric metric);
std::optional<double> MeanOf(const SeedMetrics& arm, Metric metric);

// `arm` less `other`.
Difference DifferenceOf(const SeedMetrics& arm, const SeedMetrics& other, Metric metric);

// The least difference that is worth a finding, or more seeds.
double LeastThatMatters(const SeedMetrics& arm, const SeedMetrics& other, Metric metric);

}  // namespace fakefleet

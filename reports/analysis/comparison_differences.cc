#include <algorithm>

#include "reports/analysis/comparison.h"

namespace fakefleet {
namespace {

std::vector<double> MeasuredValues(const SeedMetrics& arm, Metric metric) {
  std::vector<double> values;
  for (const Metrics& metrics : arm.seeds) {
    if (const std::optional<double> value = metrics[metric]) values.push_back(*value);
  }
  return values;
}

double UsefulShare(const SeedMetrics& arm) {
  std::vector<double> shares;
  for (const Metrics& metrics : arm.seeds) {
    const auto share = Ratio(metrics.Total(Metric::kGpuHoursUseful), metrics.Total(Metric::kGpuHoursTotal));
    if (share) shares.push_back(*share);
  }
  return EstimateMean(shares).mean;
}

}  // namespace

MeanEstimate EstimateOf(const SeedMetrics& arm, Metric metric) {
  return EstimateMean(MeasuredValues(arm, metric), arm.looks);
}

std::optional<double> MeanOf(const SeedMetrics& arm, Metric metric) {
  double sum = 0;
  const std::vector<double> values = MeasuredValues(arm, metric);
  for (const double value : values) sum += value;
  return Ratio(sum, static_cast<double>(values.size()));
}

Difference DifferenceOf(const SeedMetrics& arm, const SeedMetrics& other, Metric metric) {
  std::vector<double> differences;
  for (std::size_t seed = 0; seed < arm.seeds.size(); ++seed) {
    const std::optional<double> ours = arm.seeds[seed][metric], theirs = other.seeds[seed][metric];
    if (ours && theirs) differences.push_back(AreNear(*ours, *theirs) ? 0 : *ours - *theirs);
  }
  if (differences.empty()) return {.verdict = MetricVerdict::kUnmeasured};
  const MeanEstimate estimate = EstimateMean(differences, arm.looks);
  if (std::ranges::all_of(differences, [](double difference) { return difference == 0; })) return {estimate};
  // One pair out of several seeds cannot be told from noise, and no note about a single seed would warn of that.
  const bool is_noise =
      estimate.interval ? estimate.interval->low <= 0 && estimate.interval->high >= 0 : arm.seeds.size() > 1;
  if (is_noise) return {estimate, MetricVerdict::kNoise};
  if (metric == Metric::kGpuAllocation && (UsefulShare(arm) - UsefulShare(other)) / estimate.mean < 0.5) {
    return {estimate, MetricVerdict::kWaste};
  }
  const bool is_lower_better = InfoOf(metric).better == Better::kLower;
  return {estimate, (estimate.mean < 0) == is_lower_better ? MetricVerdict::kBetter : MetricVerdict::kWorse};
}

double LeastThatMatters(const SeedMetrics& arm, const SeedMetrics& other, Metric metric) {
  constexpr double kOfItself = 0.05, kOfTheWhole = 0.01, kLeastSeconds = 1;
  const auto larger = [&](Metric of) { return std::max(MeanOf(arm, of), MeanOf(other, of)).value_or(0); };
  const double least = kOfItself * larger(metric);
  switch (InfoOf(metric).unit) {
    case FigureUnit::kSeconds:
      return std::max({least, kOfTheWhole * larger(Metric::kJctMean), kLeastSeconds});
    case FigureUnit::kCount:
      return std::max(least, kOfTheWhole * larger(Metric::kJobs));
    case FigureUnit::kGpuHours:
      return std::max(least, kOfTheWhole * larger(Metric::kGpuHoursTotal));
    default:
      return least;
  }
}

}  // namespace fakefleet

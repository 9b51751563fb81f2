#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "reports/page/page.h"

// A sweep that adds seeds until it can tell looks at its results several times, and each look is another chance to be
// misled. With `looks`, the 5% are shared out among them (Bonferroni), so that an interval holds whenever it stops.
namespace fakefleet {

struct MeanEstimate {
  double mean = 0;
  std::optional<page::Interval> interval;  // 95%. One value gives none.
};

// By Student's t, which takes the values to be independent and roughly normal. Equal values give exactly that value,
// and no values give 0.
MeanEstimate EstimateMean(std::span<const double> values, std::size_t looks = 1);

// Beyond noise and rounding. One value has no noise.
inline bool IsClearlyAboveZero(const MeanEstimate& estimate) {
  constexpr double kRounding = 1e-9;
  return (estimate.interval ? estimate.interval->low : estimate.mean) > kRounding;
}

// The chance of what happened in so many of the trials, by Clopper and Pearson. Each bound holds 19 times in 20.
page::Interval EstimateChance(std::size_t happened, std::size_t trials, std::size_t looks = 1);

// Sums of many floating-point numbers differ in their last digits when only their order does.
bool AreNear(double one, double other);

// By nearest rank: the least value that so many did not exceed, or 0 if there are none. It reorders them.
double Percentile(std::span<double> values, std::size_t percent);

// For one look, the 97.5th percentile of Student's t. Requires at least one degree of freedom.
double StudentT95(std::size_t degrees_of_freedom, std::size_t looks = 1);

}  // namespace fakefleet

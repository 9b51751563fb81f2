#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "reports/page/page.h"

namespace fakefleet {

struct MeanEstimate {
  double mean = 0;
  std::optional<page::Interval> interval;  // 95%. One value gives none.
};

// By Student's t, which takes the values to be independent and roughly normal. Equal values give exactly that value,
// and no values give 0.
MeanEstimate EstimateMean(std::span<const double> values);

// By nearest rank: the least value that so many did not exceed, or 0 if there are none. It reorders them.
double Percentile(std::span<double> values, std::size_t percent);

// The 97.5th percentile of Student's t. Requires at least one degree of freedom.
double StudentT95(std::size_t degrees_of_freedom);

}  // namespace fakefleet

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

// The 97.5th percentile of Student's t. Requires at least one degree of freedom.
double StudentT95(std::size_t degrees_of_freedom);

}  // namespace fakefleet

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/comparison.h"

namespace fakefleet {

// "better", "noise"
std::string_view Name(Verdict verdict);

// "-12m ± 3m", without the margin if there is none.
std::string FormatDifference(const MeanEstimate& difference, page::Unit unit);

// The answer, and then what limits it.
std::vector<std::string> ComparisonFindings(const Comparison& comparison);

}  // namespace fakefleet

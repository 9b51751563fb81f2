#pragma once

#include <span>
#include <string>

#include "reports/analysis/comparison.h"

namespace fakefleet {

// For SweepPlace::question. What cannot be read comes back empty.
std::string WriteComparisonQuestion(const ComparisonQuestion& question);
ComparisonQuestion ReadComparisonQuestion(const std::string& json);

// One line, for --json.
std::string ComparisonJson(const Comparison& comparison, std::span<const std::string> warnings);

}  // namespace fakefleet

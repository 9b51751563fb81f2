#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/analysis/comparison.h"
#include "reports/page/page.h"

// A comparison in sentences, in tables and in JSON.
namespace fakefleet {

// The answer, and then what limits it.
std::vector<std::string> ComparisonFindings(const Comparison& comparison);

// The findings and their tables, which suit a terminal. ComparisonPage adds the charts.
page::Page ComparisonSummary(const Comparison& comparison);

// One line, for --json.
std::string ComparisonJson(const Comparison& comparison, std::span<const std::string> warnings);

}  // namespace fakefleet

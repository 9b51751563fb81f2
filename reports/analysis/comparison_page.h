#pragma once

#include "reports/analysis/comparison.h"
#include "reports/page/page.h"

namespace fakefleet {

// The findings and their tables, which suit a terminal. ComparisonPage adds the charts.
page::Page ComparisonSummary(const Comparison& comparison);

}  // namespace fakefleet

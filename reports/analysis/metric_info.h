#pragma once

#include <string_view>

#include "models/results/metrics.h"
#include "reports/page/page.h"

namespace fakefleet {

struct MetricInfo {
  std::string_view label;  // "Mean wait"
  page::Unit unit = page::Unit::kCount;
  bool lower_is_better = false;
  bool is_neutral = false;  // It describes the input, so no value is better than another.
};

// An unknown metric is a neutral count, whose label is a view of `name`.
MetricInfo InfoOf(std::string_view name);

// 0 if it is absent.
double MetricOr0(const Metrics& metrics, std::string_view name);

}  // namespace fakefleet

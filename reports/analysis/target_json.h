#pragma once

#include <nlohmann/json.hpp>

#include "models/scenario/target.h"
#include "reports/store/errors.h"

// How a sweep's question keeps its targets and tolerances.
namespace fakefleet {

// nlohmann looks for these names.
// NOLINTBEGIN(readability-identifier-naming)
inline void to_json(nlohmann::json& json, Metric metric) { json = Name(metric); }
inline void from_json(const nlohmann::json& json, Metric& metric) {
  const std::optional<Metric> named = MetricNamed(json.get<std::string>());
  if (!named) throw StoreRefused("the sweep's stored question is damaged: it has the unknown metric " + json.dump());
  metric = *named;
}
// NOLINTEND(readability-identifier-naming)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target::Filter, field, relation, gpus, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, text, metric, filters, relation, bound)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, text, metric, filters, margin, is_share)

}  // namespace fakefleet

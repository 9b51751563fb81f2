#pragma once

#include "models/kube/disruption_budget.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A whole number, or a percentage.
std::optional<PodCount> ReadPodCount(const Field& field, bool may_exceed_all = false);

DisruptionBudget ReadDisruptionBudget(const Field& object, bool keep_manifest);

}  // namespace fakefleet

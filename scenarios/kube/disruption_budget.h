#pragma once

#include "models/kube/disruption_budget.h"
#include "scenarios/document/field.h"

namespace fakefleet {

DisruptionBudget ReadDisruptionBudget(const Field& object, bool keep_manifest);

}  // namespace fakefleet

#pragma once

#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The `events` of a Scenario's spec, in written order. `scenario` must already have all its nodes.
std::vector<NodeEvent> ReadEvents(const Field& spec, const Scenario& scenario);

}  // namespace fakefleet

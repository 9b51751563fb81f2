#pragma once

#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The `events` of a Scenario's spec, in written order. `scenario` must already have all its nodes;
// pools that events scale up get their later ones.
std::vector<NodeEvent> ReadEvents(const Field& spec, Scenario& scenario);

std::optional<GpuFaultModel> ReadFaults(const Field& faults);

}  // namespace fakefleet

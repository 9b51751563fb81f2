#pragma once

#include "models/scenario/scenario.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

// Reports Nodes that have the name of a pool's node, and pods that name a missing node or scheduler or that a
// NoExecute taint would evict. `scenario` has its pools and its scheduler, and none of the inventory's nodes yet.
void CheckReferences(const Inventory& inventory, const Scenario& scenario, Diagnostics& diagnostics);

}  // namespace fakefleet

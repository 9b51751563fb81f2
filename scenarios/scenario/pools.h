#pragma once

#include <vector>

#include "models/scenario/node_group.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A Scenario's `pools`, without those of no nodes.
std::vector<NodeGroup> ReadPools(const Field& pools);

}  // namespace fakefleet

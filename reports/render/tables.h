#pragma once

#include <string>

#include "models/scenario/snapshot.h"

namespace fakefleet {

// A table of the nodes and one of the pods, like kubectl's but with resources. `simulated` adds what only a run tells:
// how much of each node is booked, and each pod's status and node.
std::string FormatSnapshot(const Snapshot& snapshot, bool simulated);

}  // namespace fakefleet

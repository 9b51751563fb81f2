#pragma once

#include <iosfwd>
#include <string>

#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"
#include "reports/render/list_writer.h"

namespace fakefleet {

// Writes a snapshot of the scenario as a List that an API server accepts and that loads back: the Namespaces and
// PriorityClasses that its pods need, the Nodes, each MPIJob's hostfile and PodGroup, then the Pods.
// The scenario must have been loaded with its manifests.
void WriteManifests(const Scenario& scenario, const Snapshot& snapshot, ListFormat format, std::ostream& out);

// A table of the nodes and one of the pods, like kubectl's but with resources. `simulated` adds what only a run tells:
// how much of each node is booked, and each pod's status and node.
std::string FormatSnapshot(const Snapshot& snapshot, bool simulated);

}  // namespace fakefleet

#pragma once

#include <iosfwd>

#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"
#include "reports/render/list_writer.h"

namespace fakefleet {

// Writes a snapshot of the scenario as a List that an API server accepts and that loads back: the Namespaces and
// PriorityClasses that its pods need, the Nodes, each MPIJob's hostfile and PodGroup, then the Pods.
// The scenario must have been loaded with its manifests.
void WriteManifests(const Scenario& scenario, const Snapshot& snapshot, ListFormat format, std::ostream& out);

}  // namespace fakefleet

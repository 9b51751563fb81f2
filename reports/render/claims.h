#pragma once

#include <nlohmann/json.hpp>

#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"
#include "reports/render/list_writer.h"

namespace fakefleet {

// The input's storage objects, and the claims that StatefulSets would make for the snapshot's pods.
void AddStorageObjects(const Scenario& scenario, const Snapshot& snapshot, ListWriter& list);

// Adds to the spec of a rendered pod the volumes that its controller would.
void AddControllersVolumes(const PodSnapshot& pod, nlohmann::json& spec);

}  // namespace fakefleet

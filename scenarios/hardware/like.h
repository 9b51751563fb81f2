#pragma once

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/hardware/configuration.h"
#include "scenarios/hardware/presets.h"

namespace fakefleet {

// The Node without what is true of it alone. Its NVIDIA cards become hardware if its labels account for what it offers,
// or if `pool` goes on to describe them. Otherwise they stay plain counts, with a warning.
PoolBase BaseLike(const NodeGroup& object, const Field& pool, const ClusterSoftware& software,
                  const TopologyLabels& topology);

}  // namespace fakefleet

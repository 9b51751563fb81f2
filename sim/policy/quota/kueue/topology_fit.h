#pragma once

#include <memory>

#include "models/scenario/kueue_config.h"
#include "sim/policy/policy.h"

namespace fakefleet::kueue {

// Topology-aware scheduling within a flavor that has a Topology. The flavor must outlive it.
std::unique_ptr<Placement> MakeTopologyFit(const PolicyContext& context, const ResourceFlavor& flavor);

}  // namespace fakefleet::kueue

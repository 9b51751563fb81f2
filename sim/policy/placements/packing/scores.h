#pragma once

#include <cstdint>

#include "sim/policy/placements/packing/node_cards.h"

// The scores of the simulator behind "Beware of Fragmentation" (Weng et al., USENIX ATC 2023), for a node that holds
// the pod. They are coarse on purpose: ties go to the same few nodes, and that is much of why they pack well.
namespace fakefleet {

std::int32_t DotProductScore(const NodeCards& node, const PackingRequest& request);
std::int32_t BestFitScore(const NodeCards& node, const PackingRequest& request);
std::int32_t GpuPackingScore(const NodeCards& node, const PackingRequest& request);
std::int32_t GpuClusteringScore(const NodeCards& node, const PackingRequest& request);

}  // namespace fakefleet

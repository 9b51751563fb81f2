#pragma once

#include <memory>

#include "sim/policy/policy.h"

// The placements that "Beware of Fragmentation" (Weng et al., USENIX ATC 2023) compares. They choose the card too.
namespace fakefleet {

std::unique_ptr<Placement> MakeRandomPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeDotProductPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeGpuClusteringPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeGpuPackingPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeBestFitPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeFgdPlacement(const PolicyContext& context);

}  // namespace fakefleet

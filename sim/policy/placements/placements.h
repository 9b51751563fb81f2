#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// kube-scheduler's scores, under each pod's profile, with ties broken at random.
std::unique_ptr<Placement> MakeKubePlacement(const PolicyContext& context);
// The fullest and the emptiest node that passes the filters, with GPUs counted.
std::unique_ptr<Placement> MakeBinpackPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeSpreadPlacement(const PolicyContext& context);
// Takes the tightest node, else rack, else block that holds a whole job, and keeps its later pods close by.
std::unique_ptr<Placement> MakeTopologyPlacement(const PolicyContext& context);
// The sum of Volcano's binpack and nodeorder scores.
std::unique_ptr<Placement> MakeVolcanoPlacement(const PolicyContext& context);

// The placements that "Beware of Fragmentation" (Weng et al., USENIX ATC 2023) compares. They choose the card too.
std::unique_ptr<Placement> MakeRandomPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeDotProductPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeGpuClusteringPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeGpuPackingPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeBestFitPlacement(const PolicyContext& context);
std::unique_ptr<Placement> MakeFgdPlacement(const PolicyContext& context);

// kube-scheduler's placement with its extenders. Pods that concern none of them are left to `plain`. Requires extenders
// and a client.
std::unique_ptr<Placement> MakeExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain);

}  // namespace fakefleet

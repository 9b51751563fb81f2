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

}  // namespace fakefleet

#pragma once

#include "sim/policy/policy.h"

namespace fakefleet {

// kube-scheduler's placement with its extenders. Pods that concern none of them are left to `plain`. Requires extenders
// and a client.
std::unique_ptr<Placement> MakeExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain);

}  // namespace fakefleet

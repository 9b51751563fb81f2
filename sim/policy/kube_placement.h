#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// kube-scheduler's scores, under each pod's profile, with ties broken at random.
std::unique_ptr<Placement> MakeKubePlacement(const PolicyContext& context);

}  // namespace fakefleet

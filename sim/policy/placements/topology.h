#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// Takes the tightest node, else rack, else block that holds a whole job, and keeps its later pods close by.
std::unique_ptr<Placement> MakeTopologyPlacement(const PolicyContext& context);

}  // namespace fakefleet

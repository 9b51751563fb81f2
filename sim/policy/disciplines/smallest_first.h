#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// The fewest GPUs first, with preemption.
std::unique_ptr<Discipline> MakeSmallestFirst(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// The Coscheduling plugin with its default arguments: pods are placed one by one, and hold their nodes until their
// PodGroup reaches its minimum, is rejected, or times out.
std::unique_ptr<Discipline> MakeCoscheduling(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// The least remaining time first, with preemption.
std::unique_ptr<Discipline> MakeSrtf(const PolicyContext& context, Placement& placement);
// The least remaining time times GPUs first, with preemption.
std::unique_ptr<Discipline> MakeSrsf(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

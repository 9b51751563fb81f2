#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// Tiresias's three queues, by the time that a gang has run.
std::unique_ptr<Discipline> MakeLas(const PolicyContext& context, Placement& placement);
// The same, by that time times its GPUs.
std::unique_ptr<Discipline> MakeLasGpu(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

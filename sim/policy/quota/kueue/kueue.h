#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// Kueue: whole jobs are admitted against their queue's quota, and then start as gangs.
std::unique_ptr<Discipline> MakeKueue(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// All or nothing, by priority and then arrival. A gang that does not fit blocks nobody, and nobody is preempted.
std::unique_ptr<Discipline> MakeGangDiscipline(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

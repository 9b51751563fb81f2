#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// EASY backfill: by priority and then arrival, but a later gang may pass if, by the estimates, it does not delay the
// first.
std::unique_ptr<Discipline> MakeBackfillDiscipline(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

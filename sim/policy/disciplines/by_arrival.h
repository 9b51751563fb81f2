#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// In order of arrival, stopping at the first gang that does not fit.
std::unique_ptr<Discipline> MakeFifo(const PolicyContext& context, Placement& placement);
// In order of arrival, passing over the gangs that do not fit.
std::unique_ptr<Discipline> MakeFirstFit(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet

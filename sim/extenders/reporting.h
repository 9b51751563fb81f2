#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// If the scenario has extenders, a discipline that decides as this one does, and also tells the user what they said or
// why they were not asked. Otherwise the discipline as it is. The placement must outlive it.
std::unique_ptr<Discipline> WithExtenderReports(const PolicyContext& context, Placement& placement,
                                                std::unique_ptr<Discipline> discipline);

}  // namespace fakefleet

#pragma once

#include <memory>

#include "sim/policy/placements/extenders/extender_placement.h"

namespace fakefleet {

// If the scenario has extenders, a discipline that decides as this one does, and also tells the user what they said or
// why they were not asked. Otherwise the discipline as it is. `extenders` is null if they are not asked, and else must
// outlive it.
std::unique_ptr<Discipline> WithExtenderReports(const PolicyContext& context, ExtenderPlacement* extenders,
                                                std::unique_ptr<Discipline> discipline);

}  // namespace fakefleet

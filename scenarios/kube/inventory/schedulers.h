#pragma once

#include <string_view>

#include "models/scenario/scenario.h"
#include "scenarios/document/diagnostics.h"

// Pods whose schedulerName is neither a profile's nor that of a known batch scheduler.
namespace fakefleet {

// A written pod may be meant for a scheduler that the input leaves out, so the first profile stands in, with a warning.
void CheckSchedulerName(std::string_view name, const SchedulerConfig& config, const Location& place,
                        Diagnostics& diagnostics);

// A dump shows whether a scheduler is at work: some pod that names it is bound, or has its verdict. Marks the waiting
// pods of the others, and checks the rest as written ones.
void FindAbsentSchedulers(Scenario& scenario, Diagnostics& diagnostics);

}  // namespace fakefleet

#pragma once

#include "sim/control/run_context.h"

namespace fakefleet {

// Warns of jobs that end the run half started, holding some pods while others wait, and names a deadlock as such.
void WarnOfHalfStartedJobs(const RunContext& context);

}  // namespace fakefleet

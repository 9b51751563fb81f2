#pragma once

#include <vector>

#include "models/results/run_result.h"
#include "sim/control/pod_lifecycle.h"
#include "sim/scheduler/framework.h"

namespace fakefleet {

// Gives each Pending pod the message that it would get now, and returns the reasons, commonest first.
// Messages are built here, once for each shape, and never during the run.
std::vector<PendingReason> ExplainPendingPods(const RunContext& context, Framework& framework, Discipline& discipline);

}  // namespace fakefleet

#pragma once

#include <optional>

#include "models/results/diagnosis.h"
#include "models/scenario/scenario.h"
#include "sim/simulate.h"

namespace fakefleet {

// Says why pods wait and GPUs idle. A dump is taken as it stands: no pod is placed and no time passes. Written input is
// first given its scheduler's turn at time 0, with no rate limit. With `at`, either is run up to that time instead.
ClusterDiagnosis Diagnose(const Scenario& scenario, std::optional<SimTime> at = {}, const RunOptions& options = {});

}  // namespace fakefleet

#pragma once

#include <optional>

#include "models/results/explanation.h"
#include "sim/engine/engine.h"

namespace fakefleet {

// What the scheduler makes of a waiting pod at this moment, node by node. It changes nothing.
Attempt DescribeAttempt(Engine& engine, PodId pod);

// Adds what the scheduler then did.
void AddOutcome(Attempt& attempt, const RunContext& context, std::optional<NodeId> chosen,
                const std::optional<Preemption>& preemption);

}  // namespace fakefleet

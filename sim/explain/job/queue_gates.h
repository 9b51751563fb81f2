#pragma once

#include <optional>
#include <string>

#include "sim/control/run_context.h"

// Kueue as a dump shows it. A pod behind one of its scheduling gates stays there in a run, as it does in the cluster.
namespace fakefleet {

bool AwaitsKueue(const RunContext& context, PodId pod);

// Who lifts that pod's gate, and where to ask why it has not.
std::string DescribeKueueGate(const RunContext& context, PodId pod);

// Whether Kueue has yet to make the pod's job what it will be, by objects that the input lacks.
bool HasUnknownQueue(const RunContext& context, PodId pod);

// The scenario with its own queues in place of those gates. Absent if it has none, or its policy ignores them.
std::optional<Scenario> WithQueuesForGates(const Scenario& scenario);

}  // namespace fakefleet

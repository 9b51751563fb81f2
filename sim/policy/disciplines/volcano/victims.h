#pragma once

#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// Pods of one gang that are evicted together.
struct Victim {
  std::vector<JobId> jobs;
  std::vector<PodId> pods;
};

// The parts in which a running gang may be taken: each job above its minimum, the newest first, and then the rest.
std::vector<Victim> SplitIntoVictims(const PolicyContext& context, const Gang& gang, bool keeps_minimum);

// Books evicted pods back on `nodes`, one for each, if they all still fit.
bool TryReturn(const PolicyContext& context, const Victim& victim, const std::vector<NodeId>& nodes, Trial& trial);

}  // namespace fakefleet

#pragma once

#include <vector>

#include "models/results/diagnosis.h"
#include "sim/explain/diagnosis/node_survey.h"

namespace fakefleet {

// The ledger's accounts at this instant, with the nodes and pods behind each. Unlike the ledger, it counts all the GPUs
// of a node that is not Ready as down, even those that pods hold.
std::vector<GpuAccount> AccountForGpus(const Engine& engine, const IdVector<NodeId, GpuInterest>& interest);

}  // namespace fakefleet

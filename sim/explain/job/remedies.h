#pragma once

#include <vector>

#include "sim/explain/job/shortfall.h"

namespace fakefleet {

// The smallest changes to the run's scenario that start the whole job, each proved by a run of its own.
std::vector<Suggestion> SuggestJobChanges(JobRun& run, const JobTrouble& trouble, const RunOptions& options);

}  // namespace fakefleet

#pragma once

#include <vector>

#include "models/results/explanation.h"
#include "sim/explain/stuck_pod.h"

namespace fakefleet {

// The smallest changes that start the pod, each of them tried.
std::vector<Suggestion> Suggest(const StuckPod& pod);

// Its sources. Each returns only what it has tried.
std::vector<Suggestion> SuggestEdits(const StuckPod& pod);
std::vector<Suggestion> SuggestMoves(const StuckPod& pod);
std::vector<Suggestion> SuggestPriority(const StuckPod& pod);

}  // namespace fakefleet

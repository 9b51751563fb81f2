#pragma once

#include <string>

#include "models/results/explanation.h"
#include "reports/text/verdicts.h"

namespace fakefleet {

// An item of a list, with the flags that make the change.
std::string FormatSuggestion(const Suggestion& suggestion);

// How the pod stands, what the scheduler said, its verdict on the nodes, and what would start the pod.
std::string FormatExplanation(const PodExplanation& explanation, NodeListing listing = NodeListing::kGrouped);

}  // namespace fakefleet

#pragma once

#include <optional>
#include <string>

#include "sim/explain/pending_pod.h"

namespace fakefleet {

// For a pod that got no advice to move others: a cause, if that is only for a disruption budget.
std::optional<std::string> BudgetAgainstMoves(const PendingPod& pod);
// The same, which gives up as soon as SuggestMovesQuickly.
std::optional<std::string> BudgetAgainstMovesQuickly(const PendingPod& pod);

}  // namespace fakefleet

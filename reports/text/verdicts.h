#pragma once

#include <cstdint>
#include <string>

#include "models/results/explanation.h"

namespace fakefleet {

// kGrouped joins like nodes and cuts long lists short; kEvery gives each node a line.
enum class NodeListing : std::uint8_t { kGrouped, kEvery };

// The nodes that would take the pod, the chosen one first and the rest by score. Empty if there are none.
std::string FormatFeasibleNodes(const Attempt& attempt, NodeListing listing);

// The nodes that would not, under their reasons, commonest first. Empty if there are none.
std::string FormatRefusingNodes(const Attempt& attempt, NodeListing listing);

}  // namespace fakefleet

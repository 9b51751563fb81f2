#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "models/results/explanation.h"
#include "models/results/job_explanation.h"

namespace fakefleet {

// kGrouped joins like nodes and cuts long lists short; kEvery gives each node a line.
enum class NodeListing : std::uint8_t { kGrouped, kEvery };

// The nodes that would take the pod, the chosen one first and the rest by score. Empty if there are none.
std::string FormatFeasibleNodes(const Attempt& attempt, NodeListing listing);

// The nodes that would not, under their reasons, commonest first. Empty if there are none.
std::string FormatRefusingNodes(const Attempt& attempt, NodeListing listing);

// Each is empty if its list is. `effect` completes "What would".
std::string FormatCauses(std::span<const std::string> causes);
std::string FormatSuggestions(std::string_view effect, std::span<const Suggestion> suggestions);

// How the pod stands, what the scheduler said, its verdict on the nodes, and what would start the pod.
std::string FormatExplanation(const PodExplanation& explanation, NodeListing listing = NodeListing::kGrouped);

// How the job stands, where its pods are or why they wait, who is in its way, and what would start it.
std::string FormatJobExplanation(const JobExplanation& job);

}  // namespace fakefleet

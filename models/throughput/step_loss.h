#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fakefleet {

// What makes a step longer than its computing takes on whole GPUs. Each is what the step would gain were it taken
// away, after those before it have been.
enum class StepLoss : std::uint8_t { kTcp, kRacks, kNetwork, kInsideNode, kStragglers, kPartsOfCards };

// By StepLoss. They also name a run's samples, with the workload, as in `lost_to_tcp{train}`.
inline constexpr auto kStepLossNames =
    std::to_array<std::string_view>({"lost_to_tcp", "lost_to_racks", "lost_to_network", "lost_inside_nodes",
                                     "lost_to_stragglers", "lost_to_parts_of_cards"});

// The name of the sample that gives a job's fixed work, or 0 if it has a duration.
inline constexpr std::string_view kWorkSampleName = "work_samples";

// Shares of a step, by StepLoss.
using StepLosses = std::array<double, kStepLossNames.size()>;

}  // namespace fakefleet

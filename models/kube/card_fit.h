#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/core/amount.h"
#include "models/kube/pod.h"
#include "models/kube/resources.h"

// The rule of GPU Aware Scheduling: a container's gpu.intel.com/* amounts must fit on single cards, and not merely in
// the node's totals.
namespace fakefleet {

inline constexpr std::string_view kIntelPrefix = "gpu.intel.com/";
inline constexpr std::string_view kIntelI915 = "gpu.intel.com/i915";
inline constexpr std::string_view kIntelXe = "gpu.intel.com/xe";

// One app container: so many different cards, and what it takes from each, i915 or xe itself included.
struct CardDemand {
  std::uint32_t cards = 0;
  Resources each;
  auto operator<=>(const CardDemand&) const = default;
};

// In the order of the containers. Those that ask for no i915 or xe are left out.
std::vector<CardDemand> IntelCardDemands(const PodTemplate& pod);

// A CardDemand whose amounts are parallel to a card's capacity.
struct DenseCardDemand {
  std::uint32_t cards = 0;
  std::vector<Amount> each;
};

// The cards of all demands, in order. Each share takes the first card with room, and no choice is taken back.
// `used` holds the amounts of the first card, then those of the second, and so on.
std::optional<std::vector<std::uint16_t>> FitCards(std::span<const DenseCardDemand> demands,
                                                   std::span<const Amount> capacity_of_a_card,
                                                   std::span<const Amount> used, std::size_t cards);

}  // namespace fakefleet

#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <ranges>
#include <span>

#include "sim/scheduler/framework.h"

// How many more pods of one shape a node could take, which is called its slots. A count reads amounts and the filters
// that look at the node alone. Any other filter can only refuse more, so a count is an upper bound whatever the
// plugins are, and whoever books pods by it must still filter each. index/slots.h keeps the counts of a whole cluster.
namespace fakefleet {

inline constexpr std::int64_t kAnyNumber = std::numeric_limits<std::int32_t>::max();

// By amounts alone, and at most `most`. `Amount free(ResourceId)` says what the node has, or would have.
template <typename Free>
std::int64_t CountSlots(std::span<const ResourceAmount> needs, Free free, std::int64_t most = kAnyNumber) {
  // Devices come last in a shape, and are what a node most often lacks.
  for (const ResourceAmount& need : std::views::reverse(needs)) {
    const Amount has = free(need.resource);
    if (has < need.amount) return 0;
    if (most > 1) most = std::min(most, has.value / need.amount.value);
  }
  return most;
}

// Also by the filters that look at the node alone.
template <typename Free>
std::int64_t CountSlots(const ShapePlugins& plugins, NodeId node, Free free, std::int64_t most = kAnyNumber) {
  const std::int64_t slots = CountSlots(plugins.shape().required, free, most);
  return slots > 0 && plugins.facts().Of(node).verdict == Verdict::kFeasible ? slots : 0;
}

}  // namespace fakefleet

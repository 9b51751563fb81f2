#include "sim/scheduler/every_node.h"

#include <algorithm>
#include <limits>

namespace fakefleet {

bool AnyNodePasses(const ShapePlugins& plugins, const Nodes& nodes, PodId pod) {
  const auto passes = [&](NodeId node) { return plugins.Filter(node, pod) == Verdict::kFeasible; };
  if (const auto listed = plugins.ListedNodes(pod)) return std::ranges::any_of(listed->nodes, passes);
  for (const NodeId node : nodes.ids()) {
    if (passes(node)) return true;
  }
  return false;
}

EmptyRoom RoomWhenEmpty(const ShapePlugins& plugins, const Nodes& nodes) {
  EmptyRoom room;
  for (const NodeId node : nodes.ids()) {
    if (plugins.facts().Of(node).verdict != Verdict::kFeasible) continue;
    std::int64_t slots = std::numeric_limits<std::int32_t>::max();
    for (const auto [resource, amount] : plugins.shape().required) {
      slots = std::min(slots, nodes.KindOf(node).Allocatable(resource).value / amount.value);
    }
    room.slots += slots;
    if (slots > 0) ++room.nodes;
  }
  return room;
}

}  // namespace fakefleet

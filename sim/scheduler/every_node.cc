#include "sim/scheduler/every_node.h"

#include <algorithm>
#include <limits>

namespace fakefleet {

bool AnyNodePasses(const ShapeJudge& judge, const Nodes& nodes, PodId pod) {
  const auto passes = [&](NodeId node) { return judge.Filter(node, pod) == Verdict::kFeasible; };
  if (const auto listed = judge.ListedNodes(pod)) return std::ranges::any_of(listed->nodes, passes);
  for (const NodeId node : nodes.ids()) {
    if (passes(node)) return true;
  }
  return false;
}

EmptyRoom RoomWhenEmpty(const ShapeJudge& judge, const Nodes& nodes) {
  EmptyRoom room;
  for (const NodeId node : nodes.ids()) {
    if (judge.facts().Of(node).verdict != Verdict::kFeasible) continue;
    std::int64_t slots = std::numeric_limits<std::int32_t>::max();
    for (const auto [resource, amount] : judge.shape().required) {
      slots = std::min(slots, nodes.KindOf(node).Allocatable(resource).value / amount.value);
    }
    room.slots += slots;
    if (slots > 0) ++room.nodes;
  }
  return room;
}

}  // namespace fakefleet

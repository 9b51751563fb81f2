#include "sim/scheduler/capacity.h"

namespace fakefleet {

bool AnyNodePasses(const ShapePlugins& plugins, const Nodes& nodes, PodId pod) {
  const auto passes = [&](NodeId node) { return plugins.Filter(node, pod) == Verdict::kFeasible; };
  if (const auto listed = plugins.ListedNodes(pod)) return std::ranges::any_of(listed->nodes, passes);
  for (const NodeId node : nodes.ids()) {
    if (passes(node)) return true;
  }
  return false;
}

}  // namespace fakefleet

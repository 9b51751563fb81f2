#pragma once

#include <cstdint>

#include "sim/scheduler/framework.h"

// Questions that are answered by asking each node in turn. They use no index, so keep them off the path of every pod.
namespace fakefleet {

// Whether some node passes all the filters for this pod now. The plugins must be those of its shape.
bool AnyNodePasses(const ShapePlugins& plugins, const Nodes& nodes, PodId pod);

struct EmptyRoom {
  std::int64_t slots = 0;  // For so many pods,
  std::int64_t nodes = 0;  // on so many nodes.
};

// What the nodes, as they now are, would hold of this shape if they were empty. Rules about other pods do not count.
EmptyRoom RoomWhenEmpty(const ShapePlugins& plugins, const Nodes& nodes);

}  // namespace fakefleet

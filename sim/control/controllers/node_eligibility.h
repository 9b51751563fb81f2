#pragma once

#include "sim/cluster/cluster.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {

// The nodes on which a DaemonSet wants a pod.
class NodeEligibility {
 public:
  // The cluster must outlive it.
  NodeEligibility(const Cluster& cluster, ShapeId shape)
      : matcher_(*cluster.shapes()[cluster.shapes()[shape].rules].pod, cluster.nodes()) {}

  [[nodiscard]] bool GetsPod(NodeId node) { return matcher_.Allows(node); }
  // A new NoSchedule taint does not take a pod away.
  [[nodiscard]] bool KeepsPod(NodeId node) { return matcher_.Of(node).selected; }

 private:
  NodeMatcher matcher_;
};

}  // namespace fakefleet

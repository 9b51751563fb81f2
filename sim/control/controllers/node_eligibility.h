#pragma once

#include "sim/cluster/cluster.h"
#include "sim/scheduler/node_facts.h"

namespace fakefleet {

// The nodes on which a DaemonSet wants a pod.
class NodeEligibility {
 public:
  // The cluster must outlive it.
  NodeEligibility(const Cluster& cluster, ShapeId shape)
      : facts_(cluster.shapes()[cluster.shapes()[shape].rules], cluster.nodes()) {}

  [[nodiscard]] bool GetsPod(NodeId node) { return facts_.Of(node).selected && facts_.Of(node).tolerated; }
  // A new NoSchedule taint does not take a pod away.
  [[nodiscard]] bool KeepsPod(NodeId node) { return facts_.Of(node).selected; }

 private:
  NodeFactsTable facts_;
};

}  // namespace fakefleet

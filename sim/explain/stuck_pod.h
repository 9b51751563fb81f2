#pragma once

#include <optional>
#include <string>

#include "sim/explain/obstacles.h"
#include "sim/run/engine.h"

namespace fakefleet {

// A pod that found no node, in a run that will not go on: trying a change leaves new shapes behind.
class StuckPod {
 public:
  StuckPod(Engine& engine, PodId id);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] Cluster& cluster() const { return engine_.context().cluster; }
  [[nodiscard]] PodId id() const { return id_; }
  [[nodiscard]] bool is_held() const { return cluster().pods()[id_].state == PodState::kHeld; }
  [[nodiscard]] const PodTemplate& spec() const { return SpecOf(id_); }
  [[nodiscard]] const Obstacles& obstacles() const { return obstacles_; }

  [[nodiscard]] const PodTemplate& SpecOf(PodId pod) const;
  // The shape that `pod` would have with that spec, if it were left to the scheduler.
  [[nodiscard]] ShapeId ShapeFor(PodId pod, PodTemplate spec) const;
  [[nodiscard]] bool Fits(const PodTemplate& changed, NodeId node) const;
  // Whether the kubelet and the runtime would start it, on the node with no other pods.
  [[nodiscard]] bool WouldRun(const PodTemplate& changed, NodeId node) const;
  // A node with the best score. Requires that the changed pod fits somewhere.
  [[nodiscard]] NodeId BestNode(const PodTemplate& changed) const;

 private:
  Engine& engine_;
  PodId id_;
  Obstacles obstacles_;
};

}  // namespace fakefleet

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/explain/what_if.h"

namespace fakefleet {

// The pod as the scheduler sees it: with the node labels and tolerations that its queue has added.
PodTemplate SpecAsAdmitted(const RunContext& context, PodId pod);

// What the scheduler makes of a waiting pod at this moment, node by node.
Attempt DescribeAttempt(Engine& engine, PodId pod);

// A pod that found no node in a paused run, and what would become of it there with another spec.
class PendingPod {
 public:
  PendingPod(Engine& engine, PodId id);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] Cluster& cluster() const { return engine_.context().cluster; }
  [[nodiscard]] PodId id() const { return id_; }
  [[nodiscard]] bool is_held() const { return cluster().pods()[id_].state == PodState::kHeld; }
  // As admitted, and as its owner wrote it.
  [[nodiscard]] const PodTemplate& spec() const { return spec_; }
  [[nodiscard]] const PodTemplate& own_spec() const {
    return *engine_.context().catalog[cluster().pods()[id_].series].pod;
  }
  [[nodiscard]] const ShapePlugins& plugins() const { return engine_.framework().For(shape_); }

  // The shape that `pod` would have with that spec, if it were left to the scheduler.
  [[nodiscard]] ShapeId ShapeFor(PodId pod, PodTemplate spec) const;
  [[nodiscard]] bool Fits(const PodTemplate& changed, NodeId node) const;
  // Whether the kubelet and the runtime would start it, on the node with no other pods.
  [[nodiscard]] bool WouldRun(const PodTemplate& changed, NodeId node) const;
  // A node with the best score. Requires that the changed pod fits somewhere.
  [[nodiscard]] NodeId BestNode(const PodTemplate& changed) const;
  // Whether it is fair to send `pod` there. One that tolerates everything would fit on a dead node too.
  [[nodiscard]] bool IsFitFor(PodId pod, NodeId node) const;
  // Makes the change where its owner would: in its template, and in the like pods that it must start with. The result
  // may outlive the run.
  [[nodiscard]] ScenarioEdit InItsTemplate(std::function<void(PodTemplate&)> change) const;

 private:
  Engine& engine_;
  PodId id_;
  PodTemplate spec_;
  ShapeId shape_;  // Of `spec_`.
};

// The smallest changes with which the pod passes the scheduler's filters as things stand: to the pod or a node, and
// those of the two below.
std::vector<Proposal> Suggest(const PendingPod& pod);
std::optional<Proposal> SuggestMoves(const PendingPod& pod);
std::optional<Proposal> SuggestPriority(const PendingPod& pod);
// SuggestMoves, which gives up sooner.
std::optional<Proposal> SuggestMovesQuickly(const PendingPod& pod);
// The changes to the pod or a node that pass the filters on one of these nodes. Its cost does not grow with the
// cluster.
std::vector<Suggestion> SuggestOn(const PendingPod& pod, std::span<const NodeId> nodes);

}  // namespace fakefleet

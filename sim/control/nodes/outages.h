#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Changes the node's state, and records that as an event.
void EditNode(const RunContext& context, PodLifecycle& lifecycle, NodeId node, std::string_view reason,
              std::string message, const std::function<void(MachineState&)>& edit);
// Lifts one of the node's cordons.
void Uncordon(const RunContext& context, PodLifecycle& lifecycle, NodeId node);

// Takes whole nodes out of service and brings them back: failures, cordons, taints and scaling.
class Outages {
 public:
  Outages(const RunContext& context, PodLifecycle& lifecycle);
  Outages(const Outages&) = delete;
  Outages& operator=(const Outages&) = delete;

  void Apply(std::span<const NodeId> nodes, const FailEvent& failure);
  void Apply(std::span<const NodeId> nodes, const CordonEvent& cordon);
  void Apply(std::span<const NodeId> nodes, const TaintEvent& change);
  // `nodes` are all that the pool ever has.
  void Apply(std::span<const NodeId> nodes, const ScaleEvent& scale);
  // At the end of the run: pods that never leave a node that never returns.
  void WarnOfStrandedPods() const;

 private:
  [[nodiscard]] const MachineState& StateOf(NodeId node) const {
    return context_.cluster.nodes().KindOf(node).machine->state();
  }
  void Recover(NodeId node);
  void PostIn(Duration later, TimerKind kind, NodeId node, std::uint32_t serial = 0);

  RunContext context_;
  PodLifecycle& lifecycle_;
  std::map<NodeId, std::uint32_t> deaths_;  // How often each has gone from sound to failed.
  std::set<NodeId> dead_for_good_;
  TimerKind is_noticed_, recovers_, cordon_ends_;
};

}  // namespace fakefleet

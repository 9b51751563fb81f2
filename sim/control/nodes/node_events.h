#pragma once

#include <map>
#include <set>
#include <vector>

#include "sim/control/nodes/outages.h"
#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Carries out a Scenario's `events`, and passes on what misconfigured nodes complain of.
class NodeEvents {
 public:
  NodeEvents(const RunContext& context, PodLifecycle& lifecycle);
  NodeEvents(const NodeEvents&) = delete;
  NodeEvents& operator=(const NodeEvents&) = delete;

 private:
  [[nodiscard]] const Machine& MachineOf(NodeId node) const { return *context_.cluster.nodes().KindOf(node).machine; }
  [[nodiscard]] std::vector<NodeId> Targets(const NodeEvent& event) const;
  void Apply(NodeId node, const XidEvent& xid);
  void Apply(NodeId node, const MigConfig& config);
  void Apply(NodeId node, const LabelEvent& change);
  // Stops the pods that hold a dead card, and lets those go on whose cards are mended.
  void FollowCards(NodeId node);
  void ContinueMigChange(NodeId node);
  void Become(NodeId node, NvidiaState nvidia);
  void Become(NodeId node, MachineState state);
  void Note(NodeId node, std::string_view reason, std::string message);
  void WarnOfNewKinds();

  RunContext context_;
  PodLifecycle& lifecycle_;
  Outages outages_;
  TimerKind event_is_due_, mig_step_is_due_;
  std::map<NodeId, MigConfig> next_mig_config_;  // Asked for while another change was under way.
  std::size_t kinds_heard_ = 0;
};

}  // namespace fakefleet

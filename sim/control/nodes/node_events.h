#pragma once

#include <map>
#include <vector>

#include "fake_devices/vendor.h"
#include "sim/control/nodes/drains.h"
#include "sim/control/nodes/outages.h"
#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Carries out a Scenario's `events`, and passes on what misconfigured nodes complain of.
class NodeEvents {
 public:
  NodeEvents(const RunContext& context, PodLifecycle& lifecycle);
  NodeEvents(const NodeEvents&) = delete;
  NodeEvents& operator=(const NodeEvents&) = delete;

  // At the end of the run.
  void WarnOfStalls() const {
    outages_.WarnOfStrandedPods();
    drains_.WarnOfBlocked();
  }

 private:
  class Operated;

  [[nodiscard]] const Machine& MachineOf(NodeId node) const { return *context_.cluster.nodes().KindOf(node).machine; }
  [[nodiscard]] std::vector<NodeId> Targets(const NodeEvent& event) const;
  void ApplyByVendors(NodeId node, const NodeAction& action);
  void Relabel(NodeId node, const LabelEvent& change);
  void Become(NodeId node, MachineState state);
  // Stops the pods that hold a card which has died, and lets those go on whose cards are mended.
  void FollowCards(NodeId node, const Machine& before);
  void Note(NodeId node, std::string_view reason, std::string message);
  void WarnOfNewKinds();

  RunContext context_;
  PodLifecycle& lifecycle_;
  Outages outages_;
  Drains drains_{context_, lifecycle_};
  TimerKind event_is_due_, vendor_wakes_;
  std::map<NodeId, NodeAction> postponed_;  // Asked for while another change was under way.
  std::size_t kinds_heard_ = 0;
};

}  // namespace fakefleet

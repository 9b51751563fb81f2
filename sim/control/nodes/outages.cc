#include "sim/control/nodes/outages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "fake_devices/vendor.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {
namespace {

// kube-controller-manager's --node-monitor-grace-period.
constexpr std::chrono::seconds kTimeToNoticeDeadNode{50};

}  // namespace

void EditNode(const RunContext& context, PodLifecycle& lifecycle, NodeId node, std::string_view reason,
              std::string message, const std::function<void(MachineState&)>& edit) {
  MachineState state = context.cluster.nodes().KindOf(node).machine->state();
  edit(state);
  lifecycle.ChangeNode(node, std::move(state));
  context.journal.Event("node/" + context.cluster.nodes().Name(node), reason, std::move(message));
}

void Uncordon(const RunContext& context, PodLifecycle& lifecycle, NodeId node) {
  EditNode(context, lifecycle, node, "NodeSchedulable", "a cordon of the node is lifted",
           [](MachineState& state) { state.cordons = std::max(0, state.cordons - 1); });
}

Outages::Outages(const RunContext& context, PodLifecycle& lifecycle) : context_(context), lifecycle_(lifecycle) {
  is_noticed_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    const NodeId node{subject.id};
    if (deaths_[node] != subject.serial || !StateOf(node).is_failure_unnoticed) return false;
    EditNode(context_, lifecycle_, node, "NodeNotReady",
             fmt::format("the node has been silent for {}, and is tainted as unreachable",
                         FormatDuration(kTimeToNoticeDeadNode)),
             [](MachineState& state) { state.is_failure_unnoticed = false; });
    return true;
  });
  recovers_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    Recover(NodeId{subject.id});
    return true;
  });
  cordon_ends_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    Uncordon(context_, lifecycle_, NodeId{subject.id});
    return true;
  });
}

void Outages::PostIn(Duration later, TimerKind kind, NodeId node, std::uint32_t serial) {
  if (later != kForever)
    context_.loop.Post(context_.loop.now() + later, kind, {static_cast<std::uint32_t>(node), serial});
}

void Outages::Apply(std::span<const NodeId> nodes, const FailEvent& failure) {
  const bool is_ideal = context_.cluster.scenario().control_plane == ControlPlane::kIdeal;
  for (const NodeId node : nodes) {
    if (StateOf(node).is_absent) continue;
    const bool dies_unnoticed = !is_ideal && StateOf(node).failures == 0;
    EditNode(context_, lifecycle_, node, "NodeFailed",
             failure.length == kForever ? "the node is down for good"
                                        : fmt::format("the node is down for {}", FormatDuration(failure.length)),
             [dies_unnoticed](MachineState& state) {
               ++state.failures;
               state.is_failure_unnoticed |= dies_unnoticed;
             });
    for (const PodId pod : context_.cluster.PodsOn(node)) {
      is_ideal ? lifecycle_.KillForFailedNode(pod) : lifecycle_.Halt(pod);
    }
    if (failure.length == kForever) dead_for_good_.insert(node);
    PostIn(failure.length, recovers_, node);
    if (dies_unnoticed) PostIn(kTimeToNoticeDeadNode, is_noticed_, node, ++deaths_[node]);
  }
}

void Outages::Recover(NodeId node) {
  EditNode(context_, lifecycle_, node, "NodeReady", "a failure of the node is over", [](MachineState& state) {
    if (--state.failures == 0) state.is_failure_unnoticed = false;
    for (const Vendor* vendor : Vendors()) vendor->Reboot(state);
  });
  if (StateOf(node).failures > 0) return;
  for (const PodId pod : context_.cluster.PodsOn(node)) {
    if (context_.cluster.pods()[pod].state == PodState::kStuck) lifecycle_.KillForFailedNode(pod);
  }
}

void Outages::WarnOfStrandedPods() const {
  for (const NodeId node : dead_for_good_) {
    if (StateOf(node).is_failure_unnoticed) continue;
    for (const PodId id : context_.cluster.PodsOn(node)) {
      const Pod& pod = context_.cluster.pods()[id];
      const bool is_daemon = context_.catalog[context_.jobs[pod.job].series].job->serves_its_node();
      if (is_daemon || pod.state != PodState::kStuck || StayOf(context_, id).length != kForever) continue;
      context_.journal.WarnOfPod(
          "stranded",
          fmt::format("the dead node {} blocks job {} for good: its pod {} is never evicted, since it tolerates "
                      "node.kubernetes.io/unreachable without tolerationSeconds; narrow that toleration",
                      context_.cluster.nodes().Name(node), context_.journal.NameOf(pod.job),
                      context_.journal.NameOf(id)));
    }
  }
}

void Outages::Apply(std::span<const NodeId> nodes, const CordonEvent& cordon) {
  for (const NodeId node : nodes) {
    if (cordon.length == Duration{}) {
      EditNode(context_, lifecycle_, node, "NodeSchedulable", "the node is uncordoned", [](MachineState& state) {
        state.cordons = 0;
        state.is_uncordoned = true;
      });
      continue;
    }
    EditNode(context_, lifecycle_, node, "NodeNotSchedulable", "the node is cordoned",
             [](MachineState& state) { ++state.cordons; });
    PostIn(cordon.length, cordon_ends_, node);
  }
}

void Outages::Apply(std::span<const NodeId> nodes, const TaintEvent& change) {
  std::vector<std::string> words;
  for (const auto& [which, value] : change.taints) {
    words.push_back(Spell({which.first, value.value_or(""), which.second}) + (value ? "" : "-"));
  }
  for (const NodeId node : nodes) {
    EditNode(context_, lifecycle_, node, "Tainted", fmt::to_string(fmt::join(words, " ")), [&](MachineState& state) {
      for (const auto& [which, value] : change.taints) state.taints[which] = value;
    });
  }
}

void Outages::Apply(std::span<const NodeId> nodes, const ScaleEvent& scale) {
  for (std::size_t number = 0; number < nodes.size(); ++number) {
    const bool goes = number >= scale.count;
    if (goes == StateOf(nodes[number]).is_absent) continue;
    for (const PodId pod : goes ? context_.cluster.PodsOn(nodes[number]) : std::vector<PodId>{}) {
      lifecycle_.Kill(pod, context_.journal.Intern("NodeRemoved", "the pod's node was removed from its pool"));
    }
    EditNode(context_, lifecycle_, nodes[number], goes ? "NodeRemoved" : "NodeAdded",
             fmt::format("the pool is scaled to {} nodes", scale.count),
             [goes](MachineState& state) { state.is_absent = goes; });
  }
}

}  // namespace fakefleet

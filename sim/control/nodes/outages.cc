#include "sim/control/nodes/outages.h"

#include <fmt/format.h>

#include "fake_devices/vendor.h"

namespace fakefleet {

template <typename Edit>
void Outages::Change(NodeId node, std::string_view reason, std::string_view message, Edit edit) {
  MachineState state = context_.cluster.nodes().KindOf(node).machine->state();
  edit(state);
  lifecycle_.ChangeNode(node, std::move(state));
  context_.journal.Event("node/" + context_.cluster.nodes().Name(node), reason, std::string(message));
}

Outages::Outages(const RunContext& context, PodLifecycle& lifecycle) : context_(context), lifecycle_(lifecycle) {
  recovers_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    Change(NodeId{subject.id}, "NodeReady", "a failure of the node is over", [](MachineState& state) {
      --state.failures;
      for (const Vendor* vendor : Vendors()) vendor->Reboot(state);
    });
    return true;
  });
  cordon_ends_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    Uncordon(NodeId{subject.id});
    return true;
  });
  drain_ends_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    Uncordon(NodeId{subject.id});
    DrainNext(subject.serial);
    return true;
  });
}

void Outages::PostIn(Duration later, TimerKind kind, NodeId node, std::uint32_t drain) {
  if (later != kForever)
    context_.loop.Post(context_.loop.now() + later, kind, {static_cast<std::uint32_t>(node), drain});
}

void Outages::KillAll(NodeId node, std::string_view reason, std::string_view message) {
  for (const PodId pod : context_.cluster.PodsOn(node)) lifecycle_.Kill(pod, context_.journal.Intern(reason, message));
}

void Outages::Apply(std::span<const NodeId> nodes, const FailEvent& failure) {
  for (const NodeId node : nodes) {
    if (IsAbsent(node)) continue;
    Change(node, "NodeFailed", fmt::format("the node is down for {}", FormatDuration(failure.length)),
           [](MachineState& state) { ++state.failures; });
    KillAll(node, "NodeFailed", "the pod's node failed");
    PostIn(failure.length, recovers_, node);
  }
}

void Outages::Uncordon(NodeId node) {
  Change(node, "NodeSchedulable", "a cordon of the node is lifted",
         [](MachineState& state) { state.cordons = std::max(0, state.cordons - 1); });
}

void Outages::Apply(std::span<const NodeId> nodes, const CordonEvent& cordon) {
  for (const NodeId node : nodes) {
    if (cordon.length == Duration{}) {
      Change(node, "NodeSchedulable", "the node is uncordoned", [](MachineState& state) {
        state.cordons = 0;
        state.is_uncordoned = true;
      });
      continue;
    }
    Change(node, "NodeNotSchedulable", "the node is cordoned", [](MachineState& state) { ++state.cordons; });
    PostIn(cordon.length, cordon_ends_, node);
  }
}

void Outages::Apply(std::span<const NodeId> nodes, const DrainEvent& drain) {
  drains_.push_back({.nodes = {nodes.begin(), nodes.end()}, .each = drain.each});
  for (std::size_t started = 0; started < std::min<std::size_t>(drain.max_unavailable, nodes.size()); ++started) {
    DrainNext(static_cast<std::uint32_t>(drains_.size() - 1));
  }
}

void Outages::DrainNext(std::uint32_t drain) {
  RollingDrain& rolling = drains_[drain];
  while (rolling.next < rolling.nodes.size() && IsAbsent(rolling.nodes[rolling.next])) ++rolling.next;
  if (rolling.next == rolling.nodes.size()) return;
  const NodeId node = rolling.nodes[rolling.next++];
  Change(node, "NodeDrained", fmt::format("the node is drained for {}", FormatDuration(rolling.each)),
         [](MachineState& state) { ++state.cordons; });
  for (const PodId pod : context_.cluster.PodsOn(node)) {
    // As with kubectl drain --ignore-daemonsets.
    const Job& job = context_.jobs[context_.cluster.pods()[pod].job];
    if (context_.catalog[job.series].job->is_per_node()) continue;
    lifecycle_.Evict(pod, context_.journal.Intern("Evicted", "the pod's node was drained"));
  }
  PostIn(rolling.each, drain_ends_, node, drain);
}

void Outages::Apply(std::span<const NodeId> nodes, const ScaleEvent& scale) {
  for (std::size_t number = 0; number < nodes.size(); ++number) {
    const bool goes = number >= scale.count;
    if (goes == IsAbsent(nodes[number])) continue;
    if (goes) KillAll(nodes[number], "NodeRemoved", "the pod's node was removed from its pool");
    Change(nodes[number], goes ? "NodeRemoved" : "NodeAdded",
           fmt::format("the pool is scaled to {} nodes", scale.count),
           [goes](MachineState& state) { state.is_absent = goes; });
  }
}

}  // namespace fakefleet

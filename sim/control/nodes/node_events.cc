#include "sim/control/nodes/node_events.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {

// One node in one vendor's hands.
class NodeEvents::Operated final : public OperatedNode {
 public:
  Operated(NodeEvents& events, NodeId node, std::uint32_t vendor) : events_(events), node_(node), vendor_(vendor) {}

  [[nodiscard]] const Machine& machine() const override { return events_.MachineOf(node_); }
  [[nodiscard]] std::set<std::string> DevicesInUse() const override {
    return events_.lifecycle_.kubelets().NamesInUse(node_);
  }
  void Become(MachineState state) override { events_.Become(node_, std::move(state)); }
  void Note(std::string_view reason, std::string message) override { events_.Note(node_, reason, std::move(message)); }
  void Warn(const std::string& text) override { events_.context_.journal.Warn(text); }
  void WakeIn(Duration wait) override {
    EventLoop& loop = events_.context_.loop;
    loop.Post(loop.now() + wait, events_.vendor_wakes_, {static_cast<std::uint32_t>(node_), vendor_});
  }
  void Postpone(NodeAction action) override { events_.postponed_[node_] = std::move(action); }

 private:
  NodeEvents& events_;
  NodeId node_;
  std::uint32_t vendor_;
};

NodeEvents::NodeEvents(const RunContext& context, PodLifecycle& lifecycle)
    : context_(context), lifecycle_(lifecycle), outages_(context, lifecycle) {
  const std::vector<NodeEvent>& events = context.cluster.scenario().events;
  event_is_due_ = context.loop.Register(Stage::kFault, [this, &events](TimerSubject subject) {
    const NodeEvent& event = events[subject.id];
    const std::vector<NodeId> targets = Targets(event);
    std::visit(
        [&](const auto& action) {
          if constexpr (requires { outages_.Apply(targets, action); }) {
            outages_.Apply(targets, action);
          } else if constexpr (requires { drains_.Apply(targets, action); }) {
            drains_.Apply(targets, action);
          } else if constexpr (requires { Relabel(NodeId{}, action); }) {
            for (const NodeId node : targets) Relabel(node, action);
          } else {
            for (const NodeId node : targets) ApplyByVendors(node, event.action);
          }
        },
        event.action);
    return true;
  });
  vendor_wakes_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    const NodeId node{subject.id};
    Operated operated(*this, node, subject.serial);
    Vendors()[subject.serial]->Wake(operated);
    if (const auto postponed = postponed_.extract(node)) ApplyByVendors(node, postponed.mapped());
    return true;
  });
  for (std::uint32_t index = 0; index < events.size(); ++index)
    context.loop.Post(events[index].at, event_is_due_, {index});
  WarnOfNewKinds();
}

std::vector<NodeId> NodeEvents::Targets(const NodeEvent& event) const {
  const Nodes& nodes = context_.cluster.nodes();
  std::vector<NodeId> targets;
  if (event.scope == NodeEvent::Scope::kNode) {
    if (const auto node = nodes.Find(event.target)) targets.push_back(*node);
    return targets;
  }
  for (const NodeId node : nodes.ids()) {
    const NodeGroup& group = MachineOf(node).group();
    if (event.scope == NodeEvent::Scope::kPool
            ? group.is_pool && group.name == event.target
            : nodes.Label(node, context_.cluster.scenario().topology.rack) == event.target) {
      targets.push_back(node);
    }
  }
  return targets;
}

void NodeEvents::ApplyByVendors(NodeId node, const NodeAction& action) {
  for (std::uint32_t vendor = 0; vendor < Vendors().size(); ++vendor) {
    Operated operated(*this, node, vendor);
    Vendors()[vendor]->Handle(action, operated);
  }
}

void NodeEvents::Relabel(NodeId node, const LabelEvent& change) {
  MachineState state = MachineOf(node).state();
  std::vector<NodeAction> requests;
  std::vector<std::string> words;
  for (const auto& [key, value] : change.labels) {
    const std::size_t earlier = requests.size();
    for (const Vendor* vendor : Vendors()) {
      if (auto action = vendor->Relabel(MachineOf(node), key, value, state)) requests.push_back(*std::move(action));
    }
    if (requests.size() == earlier) state.labels[key] = value;
    words.push_back(value ? key + "=" + *value : key + "-");
  }
  Become(node, std::move(state));
  Note(node, "Labelled", fmt::to_string(fmt::join(words, " ")));
  for (const NodeAction& action : requests) ApplyByVendors(node, action);
}

void NodeEvents::Become(NodeId node, MachineState state) {
  const Machine& before = MachineOf(node);
  lifecycle_.ChangeNode(node, std::move(state));
  FollowCards(node, before);
  WarnOfNewKinds();
}

void NodeEvents::FollowCards(NodeId node, const Machine& before) {
  const Machine& after = MachineOf(node);
  if (after.dead_cards() == before.dead_cards()) return;
  const Admission& crash = (after.dead_cards().empty() ? before : after).dead_cards().begin()->second;
  const MessageId looping = context_.journal.Intern("CrashLoopBackOff", crash.message, crash.advice);
  for (const PodId id : context_.cluster.PodsOn(node)) {
    const Pod& pod = context_.cluster.pods()[id];
    if (std::ranges::none_of(lifecycle_.kubelets().DevicesIn(pod.devices),
                             [&after](const Device& device) { return after.dead_cards().contains(device.card); })) {
      lifecycle_.Recover(id, looping);
    } else if (context_.catalog[pod.series].pod->restart_policy == RestartPolicy::kNever) {
      lifecycle_.KillForFailedGpu(id);
    } else {
      lifecycle_.Crash(id, looping);
    }
  }
}

void NodeEvents::Note(NodeId node, std::string_view reason, std::string message) {
  context_.journal.Event("node/" + context_.cluster.nodes().Name(node), reason, std::move(message));
}

void NodeEvents::WarnOfNewKinds() {
  for (const Nodes& nodes = context_.cluster.nodes(); kinds_heard_ < nodes.kind_count(); ++kinds_heard_) {
    const Machine& machine = *nodes.Kind(IdAt<NodeKindId>(kinds_heard_)).machine;
    for (const std::string& complaint : machine.complaints()) {
      context_.journal.Warn(
          fmt::format("{} {}: {}", machine.group().is_pool ? "pool" : "node", machine.group().name, complaint));
    }
  }
}

}  // namespace fakefleet

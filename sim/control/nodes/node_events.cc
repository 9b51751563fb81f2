#include "sim/control/nodes/node_events.h"

#include <fmt/format.h>

#include <algorithm>

#include "fake_devices/runtime/cuda_start.h"

namespace fakefleet {
namespace {

constexpr std::string_view kMigConfigLabel = "nvidia.com/mig.config";
constexpr std::string_view kMigStateLabel = "nvidia.com/mig.config.state";

// A plain count of nvidia.com/gpu, or a Node object's, has no operator behind it.
bool HasOperator(const Machine& machine) { return machine.group().hardware && machine.group().hardware->nvidia; }

bool RestartsPlugin(std::string_view label) {
  return label == "nvidia.com/device-plugin.config" || label == "nvidia.com/gpu.deploy.device-plugin" ||
         label == "nvidia.com/gpu.deploy.operands" || label == "nvidia.com/gpu.workload.config";
}

}  // namespace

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
          } else {
            for (const NodeId node : targets) Apply(node, action);
          }
        },
        event.action);
    return true;
  });
  mig_step_is_due_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    const NodeId node{subject.id};
    Become(node, AfterMigStep(*MachineOf(node).hardware().nvidia, MachineOf(node).state().nvidia));
    ContinueMigChange(node);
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

void NodeEvents::Apply(NodeId node, const XidEvent& xid) {
  const Machine& before = MachineOf(node);
  const std::optional<NvidiaGpus>& gpus = before.hardware().nvidia;
  if (!gpus || xid.gpu >= gpus->count) {
    context_.journal.Warn(
        fmt::format("an xid event does nothing on {}, which has no such NVIDIA GPU", before.group().name));
    return;
  }
  NvidiaState after = AfterXid(*gpus, before.state().nvidia, xid.gpu, xid.code);
  const bool dies = after.dead_gpus != before.state().nvidia.dead_gpus;
  Become(node, std::move(after));
  const bool shrinks = MachineOf(node).node().allocatable != before.node().allocatable;
  Note(node, "XidError",
       fmt::format("XID {} on GPU-{}: {}{}", xid.code, xid.gpu,
                   shrinks ? "the device is unhealthy" : "what the node offers is unchanged",
                   dies ? ", and work on the card stops" : ""));
}

void NodeEvents::FollowCards(NodeId node) {
  const NvidiaState& state = MachineOf(node).state().nvidia;
  const Admission crash = CrashOnDeadCard({});
  const MessageId looping = context_.journal.Intern("CrashLoopBackOff", crash.message, crash.advice);
  for (const PodId id : context_.cluster.PodsOn(node)) {
    const Pod& pod = context_.cluster.pods()[id];
    if (std::ranges::none_of(lifecycle_.kubelets().DevicesIn(pod.devices),
                             [&state](const Device& device) { return state.IsDead(device.card); })) {
      lifecycle_.Recover(id, looping);
    } else if (context_.catalog[pod.series].pod->restart_policy == RestartPolicy::kNever) {
      lifecycle_.KillForFailedGpu(id);
    } else {
      lifecycle_.Crash(id, looping);
    }
  }
}

void NodeEvents::Apply(NodeId node, const MigConfig& config) {
  const Machine& machine = MachineOf(node);
  if (!HasOperator(machine)) {
    context_.journal.Warn(fmt::format("a MIG change does nothing on {}: only a pool with `nvidia` has a mig-manager",
                                      machine.group().name));
  } else if (TimeToNextMigStep(machine.state().nvidia)) {
    next_mig_config_[node] = config;
  } else {
    Become(node, StartMigChange(*machine.hardware().nvidia, machine.state().nvidia, config,
                                lifecycle_.kubelets().NamesInUse(node)));
    ContinueMigChange(node);
  }
}

void NodeEvents::ContinueMigChange(NodeId node) {
  const Machine& machine = MachineOf(node);
  const std::optional<Duration> wait = TimeToNextMigStep(machine.state().nvidia);
  Note(node, "MigConfig",
       fmt::format("mig.config is {} and mig.config.state is {}; the device plugin is {}",
                   FindLabel(machine.node().labels, kMigConfigLabel).value_or("not set"),
                   FindLabel(machine.node().labels, kMigStateLabel).value_or("not set"), wait ? "away" : "running"));
  if (wait) {
    context_.loop.Post(context_.loop.now() + *wait, mig_step_is_due_, {static_cast<std::uint32_t>(node)});
  } else if (auto next = next_mig_config_.extract(node)) {
    Apply(node, next.mapped());
  }
}

void NodeEvents::Apply(NodeId node, const LabelEvent& change) {
  MachineState state = MachineOf(node).state();
  std::optional<MigConfig> mig_config;
  std::vector<std::string> words;
  for (const auto& [key, value] : change.labels) {
    // mig-manager watches this one, and the label then follows its state.
    if (key == kMigConfigLabel && value && HasOperator(MachineOf(node))) {
      mig_config = {.name = *value};
    } else {
      state.labels[key] = value;
      if (RestartsPlugin(key) && HasOperator(MachineOf(node))) state.nvidia = AfterPluginRestart(state.nvidia);
    }
    words.push_back(value ? key + "=" + *value : key + "-");
  }
  Become(node, std::move(state));
  Note(node, "Labelled", fmt::to_string(fmt::join(words, " ")));
  if (mig_config) Apply(node, *mig_config);
}

void NodeEvents::Become(NodeId node, NvidiaState nvidia) {
  MachineState state = MachineOf(node).state();
  state.nvidia = std::move(nvidia);
  Become(node, std::move(state));
}

void NodeEvents::Become(NodeId node, MachineState state) {
  const bool cards_change = state.nvidia.dead_gpus != MachineOf(node).state().nvidia.dead_gpus;
  lifecycle_.ChangeNode(node, std::move(state));
  if (cards_change) FollowCards(node);
  WarnOfNewKinds();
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

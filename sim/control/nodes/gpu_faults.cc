#include "sim/control/nodes/gpu_faults.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {

GpuFaults::GpuFaults(const RunContext& context, PodLifecycle& lifecycle) : context_(context), lifecycle_(lifecycle) {
  const Scenario& scenario = context.cluster.scenario();
  if (!scenario.faults) return;
  const auto in_background = [this](void (GpuFaults::*action)(std::uint32_t)) {
    return context_.loop.RegisterBackground(Stage::kFault, [this, action](TimerSubject subject) {
      (this->*action)(subject.id);
      return false;
    });
  };
  breaks_ = in_background(&GpuFaults::Break);
  is_repaired_ = in_background(&GpuFaults::Repair);
  const Nodes& nodes = context.cluster.nodes();
  for (const NodeId node : nodes.ids()) {
    const Machine& machine = *first_machines_[first_machines_.Add(nodes.KindOf(node).machine.get())];
    const std::string name = nodes.Name(node);
    for (std::uint32_t number = 0; number < machine.cards().size(); ++number) {
      cards_.push_back({node, number, RandomStream(scenario.seed, "gpu-fault", name, number)});
      PlanFault(static_cast<std::uint32_t>(cards_.size() - 1));
    }
  }
}

const std::string& GpuFaults::NameOf(const Card& card) const {
  return first_machines_[card.node]->cards()[card.number];
}

void GpuFaults::PlanFault(std::uint32_t card) {
  const Scenario& scenario = context_.cluster.scenario();
  const SimTime due =
      context_.loop.now() + FromSeconds(cards_[card].lifetimes.Exponential(Seconds(scenario.faults->gpu_mtbf)));
  if (due.since_start <= scenario.until.value_or(kLongestTime)) context_.loop.Post(due, breaks_, {card});
}

void GpuFaults::Break(std::uint32_t index) {
  const Card& card = cards_[index];
  const std::string& name = NameOf(card);
  const Duration repair = context_.cluster.scenario().faults->repair;
  MachineState state = context_.cluster.nodes().KindOf(card.node).machine->state();
  if (!state.is_absent) {
    context_.journal.Event("node/" + context_.cluster.nodes().Name(card.node), "GpuFailed",
                           fmt::format("{} failed; its repair takes {}", name, FormatDuration(repair)));
  }
  state.broken_cards.insert(name);
  lifecycle_.ChangeNode(card.node, std::move(state));
  for (const PodId pod : context_.cluster.PodsOn(card.node)) {
    const std::span<const Device> held = lifecycle_.kubelets().DevicesIn(context_.cluster.pods()[pod].devices);
    if (std::ranges::find(held, name, &Device::card) == held.end()) continue;
    lifecycle_.KillForFailedGpu(pod);
  }
  context_.loop.Post(context_.loop.now() + repair, is_repaired_, {index});
}

void GpuFaults::Repair(std::uint32_t index) {
  const Card& card = cards_[index];
  MachineState state = context_.cluster.nodes().KindOf(card.node).machine->state();
  state.broken_cards.erase(NameOf(card));
  lifecycle_.ChangeNode(card.node, std::move(state));
  PlanFault(index);
}

}  // namespace fakefleet

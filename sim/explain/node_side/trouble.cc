#include "sim/explain/node_side/trouble.h"

#include <algorithm>
#include <array>
#include <set>

#include "fake_devices/vendor.h"

namespace fakefleet {
namespace {

// Any one of the lists is enough for a node.
std::vector<std::vector<Requirement>> Alternatives(const PodTemplate& pod) {
  std::vector<Requirement> selector;
  selector.reserve(pod.node_selector.size());
  for (const auto& [key, value] : pod.node_selector) selector.push_back({.key = key, .values = {value}});
  std::vector<std::vector<Requirement>> all(std::max<std::size_t>(pod.node_affinity.required.size(), 1), selector);
  for (std::size_t i = 0; i < pod.node_affinity.required.size(); ++i) {
    const std::vector<Requirement>& term = pod.node_affinity.required[i].expressions;
    all[i].insert(all[i].end(), term.begin(), term.end());
  }
  return all;
}

}  // namespace

bool IsNodeFailure(std::string_view reason) {
  constexpr std::array<std::string_view, 5> kReasons{"UnexpectedAdmissionError", "TopologyAffinityError", "Error",
                                                     "CrashLoopBackOff", "ContainerCreating"};
  return reason.starts_with("OutOf") || std::ranges::find(kReasons, reason) != kReasons.end();
}

bool IsDeviceLabel(std::string_view key) {
  return std::ranges::any_of(Vendors(), [key](const Vendor* vendor) { return vendor->SetsLabel(key); }) ||
         key.find("feature.node.kubernetes.io/") != std::string_view::npos;
}

std::vector<std::shared_ptr<const Machine>> MachinesMeantFor(const PodTemplate& pod, const Nodes& nodes) {
  const auto alternatives = Alternatives(pod);
  std::vector<std::shared_ptr<const Machine>> machines;
  std::set<NodeKindId> taken;
  for (const NodeId node : nodes.ids()) {
    if (taken.contains(nodes.KindIdOf(node))) continue;
    const auto holds = [&](const Requirement& each) {
      return IsDeviceLabel(each.key) || each.HoldsFor(nodes.Label(node, each.key));
    };
    if (std::ranges::none_of(alternatives, [&](const auto& all) { return std::ranges::all_of(all, holds); })) continue;
    taken.insert(nodes.KindIdOf(node));
    machines.push_back(nodes.KindOf(node).machine);
  }
  return machines;
}

std::vector<Requirement> MissedDeviceLabels(const PodTemplate& pod, const Machine& machine) {
  auto alternatives = Alternatives(pod);
  for (std::vector<Requirement>& requirements : alternatives) {
    std::erase_if(requirements, [&](const Requirement& each) {
      return !IsDeviceLabel(each.key) || each.HoldsFor(FindLabel(machine.node().labels, each.key));
    });
  }
  return *std::ranges::min_element(alternatives, {}, [](const auto& missed) { return missed.size(); });
}

std::vector<std::string> MissedResources(const PodTemplate& pod, const Machine& machine) {
  std::vector<std::string> missed;
  for (const auto& [name, need] : TotalRequests(pod)) {
    if (IsExtendedResource(name) && need > AmountOf(machine.node().allocatable, name)) missed.push_back(name);
  }
  return missed;
}

Admission AdmitAlone(const PodTemplate& pod, const Machine& machine) {
  return machine.Admit(AdmissionRequestOf(pod), DeviceBits{});
}

bool Suits(const PodTemplate& pod, const Machine& machine) {
  return MissedDeviceLabels(pod, machine).empty() && MissedResources(pod, machine).empty() &&
         AdmitAlone(pod, machine).fate == Admission::Fate::kRuns;
}

}  // namespace fakefleet

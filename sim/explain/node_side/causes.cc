#include "sim/explain/node_side/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "fake_devices/vendor.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostCauses = 8;
constexpr std::string_view kPciLabel = "feature.node.kubernetes.io/pci-";

// The "0302_10de" of feature.node.kubernetes.io/pci-0302_10de.present, as a set of fields.
std::set<std::string_view> PciFields(std::string_view key) {
  std::set<std::string_view> fields;
  if (!key.starts_with(kPciLabel) || !key.ends_with(".present")) return fields;
  key.remove_prefix(kPciLabel.size());
  for (key = key.substr(0, key.find('.')); !key.empty();) {
    const std::string_view field = key.substr(0, key.find('_'));
    fields.insert(field);
    key.remove_prefix(std::min(field.size() + 1, key.size()));
  }
  return fields;
}

std::optional<std::string> PciNearMiss(const Requirement& wanted, const Machine& machine) {
  const auto fields = PciFields(wanted.key);
  if (fields.empty() || machine.node().labels.contains(wanted.key)) return std::nullopt;
  const auto name = [](std::string_view key) { return key.substr(key.find('/') + 1); };
  for (const auto& label : machine.node().labels) {
    const auto given = PciFields(label.first);
    if (given.empty() || !(std::ranges::includes(given, fields) || std::ranges::includes(fields, given))) continue;
    return fmt::format("the selector wants {}, but NFD gives {}; NFD's deviceLabelFields decide the form",
                       name(wanted.key), name(label.first));
  }
  return std::nullopt;
}

std::optional<std::string> ResourceNearMiss(const std::string& asked, const Machine& machine) {
  if (const Vendor* vendor = VendorOf(asked)) {
    if (std::string why = vendor->WhyNoResource(machine); !why.empty()) return why;
  }
  const NodeTemplate& node = machine.node();
  const Amount healthy = AmountOf(node.allocatable, asked);
  const Amount all = AmountOf(node.capacity, asked);
  if (all > healthy) {
    return fmt::format("only {} of {} {} are healthy", FormatQuantity(asked, healthy), FormatQuantity(asked, all),
                       asked);
  }
  if (healthy > Amount{}) return std::nullopt;
  std::vector<std::string_view> others;
  for (const auto& [name, amount] : node.allocatable) {
    if (amount > Amount{} && name.starts_with(asked.substr(0, asked.find('/') + 1))) others.emplace_back(name);
  }
  if (others.empty()) return std::nullopt;
  return fmt::format("there is no {}, only {}", asked, fmt::join(others, ", "));
}

std::vector<std::string> CausesOn(const Machine& machine, const NodeProblem& problem) {
  const PodTemplate& pod = *problem.pod;
  std::vector<std::string> causes;
  std::set<const Vendor*> lacking;  // Null stands for the network plugins, whose resources may have any name.
  const auto add = [&causes](const std::optional<std::string>& cause) {
    if (cause && !cause->empty()) causes.push_back(*cause);
  };
  add(problem.advice);
  for (const Requirement& wanted : MissedDeviceLabels(pod, machine)) {
    lacking.insert(VendorOf(wanted.key));
    add(PciNearMiss(wanted, machine));
    if (const Vendor* vendor = VendorOf(wanted.key)) add(vendor->WhyNoMatch(machine, wanted));
  }
  for (const std::string& asked : MissedResources(pod, machine)) {
    lacking.insert(VendorOf(asked));
    add(ResourceNearMiss(asked, machine));
  }
  for (std::size_t i = 0; i < machine.complaints().size(); ++i) {
    const std::string& complaint = machine.complaints()[i];
    // All plugins depend on NFD's labels.
    if (complaint.starts_with("nfd") ? !lacking.empty() : lacking.contains(machine.ComplainantOf(i))) add(complaint);
  }
  // A pool's plugins speak for themselves, and a dead node's are not to blame.
  if ((causes.empty() || !machine.group().is_pool) && !machine.is_out_of_service()) {
    for (const std::string& asked : MissedResources(pod, machine)) add(PointAtMissingPlugin(machine.node(), asked));
  }
  if (lacking.empty() && problem.reason.empty()) {
    const std::string advice = AdmitAlone(pod, machine).advice;
    if (!advice.empty()) add("it would not run there even with room: " + advice);
  }
  return causes;
}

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

std::vector<std::string> FindCauses(const NodeProblem& problem) {
  std::vector<std::string> in_order;
  std::map<std::string, std::set<std::string>> places;
  for (const auto& machine : problem.machines) {
    const NodeGroup& group = machine->group();
    for (const std::string& cause : CausesOn(*machine, problem)) {
      if (!places.contains(cause)) in_order.push_back(cause);
      places[cause].insert(fmt::format("{} {}", group.is_pool ? "pool" : "node", group.name));
    }
  }
  if (in_order.size() > kMostCauses) in_order.resize(kMostCauses);
  for (std::string& cause : in_order) {
    const std::set<std::string>& where = places[cause];
    const std::string others = where.size() == 1 ? "" : fmt::format(" and {} more", where.size() - 1);
    cause = fmt::format("{}{}: {}", *where.begin(), others, cause);
  }
  return in_order;
}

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

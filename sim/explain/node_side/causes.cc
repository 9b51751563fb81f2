#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "fake_devices/vendor.h"
#include "sim/explain/node_side/trouble.h"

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

std::vector<std::string> CausesOn(const Machine& machine, const Trouble& trouble) {
  const PodTemplate& pod = *trouble.pod;
  std::vector<std::string> causes;
  std::set<const Vendor*> lacking;  // Null stands for the network plugins, whose resources may have any name.
  const auto add = [&causes](const std::optional<std::string>& cause) {
    if (cause && !cause->empty()) causes.push_back(*cause);
  };
  add(trouble.advice);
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
  if (lacking.empty() && trouble.reason.empty()) {
    const std::string advice = AdmitAlone(pod, machine).advice;
    if (!advice.empty()) add("it would not run there even with room: " + advice);
  }
  return causes;
}

}  // namespace

std::vector<std::string> FindCauses(const Trouble& trouble) {
  std::vector<std::string> in_order;
  std::map<std::string, std::set<std::string>> places;
  for (const auto& machine : trouble.machines) {
    const NodeGroup& group = machine->group();
    for (const std::string& cause : CausesOn(*machine, trouble)) {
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

}  // namespace fakefleet

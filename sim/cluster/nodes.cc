#include "sim/cluster/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

std::pair<std::string_view, std::string_view> RegionAndZone(const Labels& labels) {
  const auto either = [&](std::string_view older, std::string_view newer) {
    return FindLabel(labels, older).value_or(FindLabel(labels, newer).value_or(""));
  };
  return {either("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
          either("failure-domain.beta.kubernetes.io/zone", kZoneLabel)};
}

std::set<std::string> FractionalResources(const Scenario& scenario) {
  std::set<std::string> resources;
  const auto note = [&resources](const JobTemplate& job) {
    for (const Role& role : job.roles) {
      if (role.pod->gpu_milli > 0) resources.insert(role.pod->gpu_resource);
    }
  };
  for (const Workload& workload : scenario.workloads) {
    note(*workload.job);
    for (const JobVariant& variant : workload.mix) note(*variant.job);
  }
  return resources;
}

}  // namespace

Nodes::Nodes(const Scenario& scenario, ResourceTable& resources)
    : scenario_(scenario), resources_(resources), fractional_resources_(FractionalResources(scenario)) {
  for (const std::string& resource : fractional_resources_) InternDriver(resource);
  for (const NodeGroup& group : scenario.node_groups) {
    const auto first = IdAt<NodeId>(size());
    if (group.is_pool) {
      pools_by_name_.emplace(group.name, first_of_group_.size());
    } else {
      objects_by_name_.emplace(group.name, first);
      if (const auto hostname = FindLabel(group.node.labels, kHostnameLabel)) {
        objects_by_hostname_.emplace(*hostname, first);
      }
    }
    first_of_group_.push_back(first);
    if (group.count == 0) continue;
    for (const auto& [image, bytes] : group.node.image_bytes) nodes_with_image_[image] += group.count;
    const NodeKindId kind = AddKind(std::make_shared<const Machine>(group), first);
    for (std::uint32_t index = 0; index < group.count; ++index) kind_of_.Add(kind);
    for (std::size_t node = size() - group.added_later; node < size(); ++node) {
      MachineState state = kinds_[kind].machine->state();
      state.is_absent = true;
      Change(IdAt<NodeId>(node), std::move(state));
    }
  }
}

NodeKindId Nodes::AddKind(std::shared_ptr<const Machine> machine, NodeId example) {
  IdVector<ResourceId, Amount> offered(Index(ResourceId::kNonZeroMemoryId) + 1);
  for (const auto& [name, amount] : machine->node().allocatable) offered.Reach(resources_.Intern(name)) = amount;
  offered[ResourceId::kNonZeroCpuId] = offered[ResourceId::kCpuId];
  offered[ResourceId::kNonZeroMemoryId] = offered[ResourceId::kMemoryId];
  // With the node's total of fractions, the indexes pass over most nodes without a look at their devices.
  for (const std::string& name : fractional_resources_) {
    offered.Reach(resources_.InternMilli(name)) =
        kMilliPerDevice * std::min(AmountOf(machine->node().allocatable, name).value, kMoreThanAnyNodeHas);
  }
  NodeKind kind{
      .allocatable = {offered.begin(), offered.end()}, .example = example, .devices = BookableDevicesOf(*machine)};

  std::string layout;
  for (const Device& device : machine->devices()) {
    for (const std::string* part : {&device.resource, &device.name, &device.card}) (layout += *part) += ' ';
    layout += fmt::format_int(device.share.value).c_str();
  }
  kind.layout = layouts_.try_emplace(std::move(layout), IdAt<DeviceLayoutId>(layouts_.size())).first->second;
  kind.machine = std::move(machine);
  return kinds_.Add(std::move(kind));
}

std::vector<NodeDevice> Nodes::BookableDevicesOf(const Machine& machine) {
  std::vector<NodeDevice> devices;
  for (const BookableDevice& device : machine.bookable_devices()) {
    devices.push_back({.driver = InternDriver(device.driver),
                       .capacity = resources_.Intern(device.capacity),
                       .healthy = device.healthy,
                       .ids = device.ids});
  }
  for (const std::string& name : fractional_resources_) {
    const ResourceId milli = resources_.InternMilli(name);
    for (const DeviceId id : IdsBelow<DeviceId>(machine.devices().size())) {
      if (machine.devices()[id].resource != name) continue;
      devices.push_back({.driver = InternDriver(name),
                         .capacity = {{milli, kMilliPerDevice}},
                         .healthy = machine.devices()[id].healthy,
                         .ids = {id},
                         .milli = milli});
    }
  }
  return devices;
}

DriverId Nodes::InternDriver(const std::string& name) {
  return drivers_.try_emplace(name, IdAt<DriverId>(drivers_.size())).first->second;
}

std::optional<DriverId> Nodes::FindDriver(std::string_view name) const {
  const auto found = drivers_.find(name);
  return found == drivers_.end() ? std::nullopt : std::optional(found->second);
}

void Nodes::Change(NodeId node, MachineState state) {
  const Machine& before = *KindOf(node).machine;
  absent_ += static_cast<std::size_t>(state.is_absent) - static_cast<std::size_t>(before.state().is_absent);
  changed_kinds_.try_emplace({&before.group(), before.state()}, kind_of_[node]);
  const auto [entry, is_new] = changed_kinds_.try_emplace({&before.group(), state});
  if (is_new) entry->second = AddKind(std::make_shared<const Machine>(before, std::move(state)), node);
  const NodeKindId was = std::exchange(kind_of_[node], entry->second);
  if (was == entry->second) return;
  for (const NodeChangeHandler& handler : watches_) handler({node, kinds_[was], KindOf(node)});
}

Nodes::Place Nodes::PlaceOf(NodeId node) const {
  const auto first = std::ranges::upper_bound(first_of_group_, node) - 1;
  return {.group = &scenario_.node_groups[static_cast<std::size_t>(first - first_of_group_.begin())],
          .index = static_cast<std::uint32_t>(Index(node) - Index(*first))};
}

std::string Nodes::Name(NodeId node) const {
  const auto [group, index] = PlaceOf(node);
  return group->is_pool ? fmt::format("{}-{}", group->name, index) : group->name;
}

std::optional<NodeId> Nodes::Find(std::string_view name) const {
  if (const auto object = objects_by_name_.find(name); object != objects_by_name_.end()) return object->second;
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const auto pool = pools_by_name_.find(name.substr(0, dash));
  const std::uint32_t index = ascii::ParseInteger<std::uint32_t>(name.substr(dash + 1)).value_or(0);
  if (pool == pools_by_name_.end() || index >= scenario_.node_groups[pool->second].count) return std::nullopt;
  const auto node = IdAt<NodeId>(Index(first_of_group_[pool->second]) + index);
  return Name(node) == name ? std::optional{node} : std::nullopt;
}

std::vector<NodeId> Nodes::WithHostname(std::string_view hostname) const {
  std::vector<NodeId> found;
  const auto [first, last] = objects_by_hostname_.equal_range(hostname);
  for (auto object = first; object != last; ++object) found.push_back(object->second);
  if (const auto named = Find(hostname); named && PlaceOf(*named).group->is_pool) found.push_back(*named);
  return found;
}

std::optional<std::string> Nodes::OwnLabel(Place place, std::string_view key) const {
  const NodeGroup& group = *place.group;
  if (!group.is_pool) return std::nullopt;
  if (key == kHostnameLabel) return fmt::format("{}-{}", group.name, place.index);
  if (group.nodes_per_rack == 0) return std::nullopt;
  const std::uint32_t rack = place.index / group.nodes_per_rack;
  if (key == scenario_.topology.rack) return fmt::format("{}-rack-{}", group.name, rack);
  if (key == scenario_.topology.block && group.racks_per_block > 0) {
    return fmt::format("{}-block-{}", group.name, rack / group.racks_per_block);
  }
  return std::nullopt;
}

std::optional<std::string> Nodes::Label(NodeAs node, std::string_view key) const {
  const Machine& machine = *kinds_[node.kind].machine;
  if (VariesWithinKind(key) && !machine.state().labels.contains(std::string(key))) {
    if (auto own = OwnLabel(PlaceOf(node.node), key)) return own;
  }
  return std::optional<std::string>{FindLabel(machine.node().labels, key)};
}

Labels Nodes::AllLabels(NodeId node) const {
  Labels labels = KindOf(node).node().labels;
  for (const std::string& key : {std::string(kHostnameLabel), scenario_.topology.rack, scenario_.topology.block}) {
    if (auto own = Label(node, key)) labels[key] = std::move(*own);
  }
  return labels;
}

bool Nodes::VariesWithinKind(std::string_view key) const {
  return key == kHostnameLabel || key == scenario_.topology.rack || key == scenario_.topology.block;
}

std::size_t Nodes::CountWithImage(std::string_view image) const {
  const auto found = nodes_with_image_.find(image);
  return found == nodes_with_image_.end() ? 0 : found->second;
}

std::vector<NodeId> Nodes::InScanOrder() const {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> zone_numbers;
  std::vector<std::vector<NodeId>> zones;
  for (std::size_t group = 0; group < first_of_group_.size(); ++group) {
    const NodeGroup& members = scenario_.node_groups[group];
    if (members.count == 0) continue;
    const auto [zone, is_new] = zone_numbers.try_emplace(RegionAndZone(members.node.labels), zones.size());
    if (is_new) zones.emplace_back();
    for (std::uint32_t index = 0; index < members.count; ++index) {
      zones[zone->second].push_back(IdAt<NodeId>(Index(first_of_group_[group]) + index));
    }
  }
  std::vector<NodeId> order;
  order.reserve(size());
  for (std::size_t turn = 0; !zones.empty(); ++turn) {
    for (const std::vector<NodeId>& zone : zones) order.push_back(zone[turn]);
    std::erase_if(zones, [&](const std::vector<NodeId>& zone) { return zone.size() == turn + 1; });
  }
  return order;
}

}  // namespace fakefleet

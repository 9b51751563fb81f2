#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fake_devices/machine.h"
#include "models/core/ids.h"
#include "models/scenario/scenario.h"
#include "sim/cluster/resource_table.h"
#include "sim/core/prefetch.h"

namespace fakefleet {

enum class NodeKindId : std::uint32_t {};
// Machines with the same layout list the same devices in the same order, whatever their health.
enum class DeviceLayoutId : std::uint32_t {};

enum class DriverId : std::uint32_t {};

// A BookableDevice, with its names numbered.
struct NodeDevice {
  DriverId driver{};
  std::vector<ResourceAmount> capacity;
  bool healthy = true;
  std::vector<DeviceId> ids;
  ResourceId milli = kNo<ResourceId>;  // Its only capacity, if it is a plugin's device that pods take fractions of.
};

// What like nodes have in common. It never changes: a node that changes becomes another kind, so anything worked out
// for a kind stays true.
struct NodeKind {
  std::shared_ptr<const Machine> machine;
  std::vector<Amount> allocatable;  // By ResourceId; the rest are zero.
  NodeId example{};                 // A node that is, or was, of this kind.
  DeviceLayoutId layout{};
  std::vector<NodeDevice> devices;  // Those that are booked one by one. Most nodes have none.

  [[nodiscard]] const NodeTemplate& node() const { return machine->node(); }
  [[nodiscard]] Amount Allocatable(ResourceId resource) const {
    return Index(resource) < allocatable.size() ? allocatable[Index(resource)] : Amount{};
  }
};

// A node, taken to be of some kind.
struct NodeAs {
  NodeId node;
  NodeKindId kind;
};

// A node has become another kind: it was added or removed, failed, or got other labels, taints or devices.
struct NodeChange {
  NodeId node;
  const NodeKind &before, &after;
};
using NodeChangeHandler = std::function<void(const NodeChange&)>;

// The nodes of a run, as the scheduler sees them when they are empty. Names and the labels that differ within a pool
// are worked out when asked for, so a node costs a few bytes.
class Nodes {
 public:
  // Both must outlive it.
  Nodes(const Scenario& scenario, ResourceTable& resources);

  [[nodiscard]] std::size_t size() const { return kind_of_.size(); }
  [[nodiscard]] IdsBelow<NodeId> ids() const { return IdsBelow<NodeId>(size()); }
  [[nodiscard]] std::size_t kind_count() const { return kinds_.size(); }
  [[nodiscard]] NodeKindId KindIdOf(NodeId node) const { return kind_of_[node]; }
  void PrefetchKindId(NodeId node) const { Prefetch(kind_of_[node]); }
  [[nodiscard]] const NodeKind& Kind(NodeKindId kind) const { return kinds_[kind]; }
  [[nodiscard]] const NodeKind& KindOf(NodeId node) const { return kinds_[kind_of_[node]]; }
  // The first node of the scenario's node group at that position.
  [[nodiscard]] NodeId FirstOf(std::size_t group) const { return first_of_group_[group]; }

  [[nodiscard]] std::string Name(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> Find(std::string_view name) const;
  [[nodiscard]] std::vector<NodeId> WithHostname(std::string_view hostname) const;
  [[nodiscard]] std::optional<std::string> Label(NodeId node, std::string_view key) const {
    return Label(NodeAs{node, kind_of_[node]}, key);
  }
  [[nodiscard]] std::optional<std::string> Label(NodeAs node, std::string_view key) const;
  [[nodiscard]] Labels AllLabels(NodeId node) const;
  // Whether nodes of one kind can differ in this label.
  [[nodiscard]] bool VariesWithinKind(std::string_view key) const;

  // Whether any node's devices are booked one by one.
  [[nodiscard]] bool book_devices() const { return !drivers_.empty(); }
  // Nothing unless some node's devices may be of that driver.
  [[nodiscard]] std::optional<DriverId> FindDriver(std::string_view name) const;
  // The resources of which some pod takes a fraction. Their devices are booked one by one, with the name as the driver.
  [[nodiscard]] const std::set<std::string>& fractional_resources() const { return fractional_resources_; }
  // How many exist now.
  [[nodiscard]] std::size_t present() const { return size() - absent_; }
  [[nodiscard]] bool IsPresent(NodeId node) const { return absent_ == 0 || !KindOf(node).machine->state().is_absent; }
  [[nodiscard]] bool have_images() const { return !nodes_with_image_.empty(); }
  [[nodiscard]] std::size_t CountWithImage(std::string_view image) const;

  // The scheduler's list: one node from each zone in turn.
  [[nodiscard]] std::vector<NodeId> InScanOrder() const;

  // The one way in which a node changes, comes or goes. Every NodeWatch hears of it. Only Cluster calls it.
  void Change(NodeId node, MachineState state);

 private:
  friend class NodeWatch;

  struct Place {
    const NodeGroup* group;
    std::uint32_t index;
  };

  [[nodiscard]] Place PlaceOf(NodeId node) const;
  [[nodiscard]] std::optional<std::string> OwnLabel(Place place, std::string_view key) const;
  DriverId InternDriver(const std::string& name);
  std::vector<NodeDevice> BookableDevicesOf(const Machine& machine);
  NodeKindId AddKind(std::shared_ptr<const Machine> machine, NodeId example);

  const Scenario& scenario_;
  ResourceTable& resources_;
  IdVector<NodeKindId, NodeKind> kinds_;
  IdVector<NodeId, NodeKindId> kind_of_;
  std::vector<NodeId> first_of_group_;
  std::map<std::pair<const NodeGroup*, MachineState>, NodeKindId> changed_kinds_;
  std::unordered_map<std::string, DeviceLayoutId> layouts_;
  std::set<std::string> fractional_resources_;
  std::map<std::string, DriverId, std::less<>> drivers_;
  std::size_t absent_ = 0;
  std::unordered_map<std::string_view, NodeId> objects_by_name_;
  std::unordered_multimap<std::string_view, NodeId> objects_by_hostname_;
  std::unordered_map<std::string_view, std::size_t> pools_by_name_;
  std::unordered_map<std::string_view, std::size_t> nodes_with_image_;
  mutable std::list<NodeChangeHandler> watches_;
};

// For as long as it lives, calls a handler at each change of a node. A change may be only a "what if" that is about to
// be undone, so the handler should drop what it has worked out, and leave any action for later.
class NodeWatch {
 public:
  // The nodes must outlive it.
  NodeWatch(const Nodes& nodes, NodeChangeHandler handler)
      : watches_(nodes.watches_), entry_(watches_.insert(watches_.end(), std::move(handler))) {}
  NodeWatch(const NodeWatch&) = delete;
  NodeWatch& operator=(const NodeWatch&) = delete;
  ~NodeWatch() { watches_.erase(entry_); }

 private:
  std::list<NodeChangeHandler>& watches_;
  std::list<NodeChangeHandler>::iterator entry_;
};

}  // namespace fakefleet

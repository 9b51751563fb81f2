#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/device.h"
#include "fake_devices/kubelet/admission.h"
#include "fake_devices/kubelet/device_table.h"
#include "fake_devices/plugin.h"
#include "fake_devices/pod_start.h"
#include "models/hardware/nvidia_state.h"
#include "models/kube/taint_meaning.h"
#include "models/scenario/node_group.h"

namespace fakefleet {

class PcieTree;
class Vendor;

// What has happened to a node since the start. Nodes of one group in equal states share a Machine.
struct MachineState {
  NvidiaState nvidia;
  std::map<std::string, std::optional<std::string>> labels;  // Set or removed by events.
  TaintChanges taints;                                       // Likewise.
  std::set<std::string> broken_cards;
  std::int32_t failures = 0, cordons = 0;  // How many are in force.
  bool is_failure_unnoticed = false;       // The control plane still takes it for sound.
  bool is_uncordoned = false;              // A Node object's own cordon has been lifted.
  bool is_absent = false;                  // Its pool is now too small to have it.
  auto operator<=>(const MachineState&) const = default;
};

// A null value removes the label.
void SetLabels(const std::map<std::string, std::optional<std::string>>& changes, Labels& labels);

// A node's hardware and software in one state, and what it then offers to the scheduler. It is immutable.
class Machine {
 public:
  // As at the start. The group must outlive it.
  explicit Machine(const NodeGroup& group);
  // The same node in another state.
  Machine(const Machine& before, MachineState state);

  [[nodiscard]] const NodeGroup& group() const { return group_; }
  // The pool's, or what a Node object's labels tell of it. Plain counts of GPUs show in it too.
  [[nodiscard]] const Hardware& hardware() const { return *hardware_; }
  [[nodiscard]] const MachineState& state() const { return state_; }
  // For a pool whose configuration is edited: its state after the same events, with the new configuration's partitions
  // unless the events have changed those.
  [[nodiscard]] MachineState StateAfterEventsOf(const Machine& unedited) const;
  [[nodiscard]] const std::shared_ptr<const PcieTree>& pcie_tree() const { return tree_; }
  [[nodiscard]] const NodeTemplate& node() const { return node_ ? *node_ : group_.node; }
  [[nodiscard]] const IdVector<DeviceId, Device>& devices() const { return table_.devices(); }
  [[nodiscard]] GpuShare gpus() const { return state_.is_absent ? GpuShare{} : gpus_; }
  // The names of the physical GPUs that have devices.
  [[nodiscard]] const std::vector<std::string>& cards() const { return cards_; }
  // Whether a unit of the resource is less than a card here: a MIG instance, or a replica.
  [[nodiscard]] bool OffersPartsOfCards(std::string_view resource) const;
  // It has failed, is not Ready or is cordoned.
  [[nodiscard]] bool is_out_of_service() const { return is_out_of_service_; }
  // It has a NoExecute taint.
  [[nodiscard]] bool evicts_pods() const { return evicts_pods_; }
  // The part of gpus() that unhealthy devices stand for, or that no plugin offers.
  [[nodiscard]] GpuShare gpus_down() const { return gpus_down_; }
  [[nodiscard]] const std::vector<std::string>& complaints() const { return complaints_; }
  // Whose software made the complaint at that position. Null for any that is not a GPU vendor's.
  [[nodiscard]] const Vendor* ComplainantOf(std::size_t complaint) const { return complainants_[complaint]; }
  // As Vendor::AddDeadCards.
  [[nodiscard]] const std::map<std::string, Admission>& dead_cards() const { return dead_cards_; }
  // The cards that a vendor's scheduler shares by amounts.
  [[nodiscard]] const std::vector<std::string>& managed_cards() const { return managed_cards_; }
  // In the order in which they are tried. Most machines have none.
  [[nodiscard]] const std::vector<BookableDevice>& bookable_devices() const { return bookable_; }

  // What the kubelet and the container runtime make of a pod that is bound here. It gets the `pinned` devices, which
  // must be free, before any others and whatever their NUMA nodes.
  [[nodiscard]] Admission Admit(const AdmissionRequest& request, const DeviceBits& in_use,
                                std::span<const DeviceId> pinned = {}) const;

 private:
  void Build();
  void BreakCards();
  void ApplyOutages();
  void RunPlugins(const Hardware& hardware);
  void Accept(Offer offer, const Vendor* vendor = nullptr);
  void AcceptCounts();

  const NodeGroup& group_;
  std::shared_ptr<const Hardware> hardware_;
  std::shared_ptr<const PcieTree> tree_;  // Only a pool has one.
  MachineState state_;
  std::optional<NodeTemplate> node_;  // Absent while it is the group's, which saves a copy for each Node object.
  DeviceTable table_;
  std::vector<BookableDevice> bookable_;
  std::vector<std::pair<const Vendor*, const DeviceRange*>> gpu_ranges_;
  std::vector<const Vendor*> complainants_;
  std::map<std::string, Admission> dead_cards_;
  GpuShare gpus_, gpus_down_;
  bool is_out_of_service_ = false, evicts_pods_ = false;  // Asked at every admission and release.
  std::vector<std::string> complaints_, cards_, managed_cards_;
};

}  // namespace fakefleet

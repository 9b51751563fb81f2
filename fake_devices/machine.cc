#include "fake_devices/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <string_view>
#include <utility>

#include "fake_devices/kubelet/topology_manager.h"
#include "fake_devices/nfd/pci_labels.h"
#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/rdma/offer.h"
#include "fake_devices/vendor.h"

namespace fakefleet {
namespace {

bool HasCards(const std::unique_ptr<const DevicePlugin>& plugin) {
  return std::ranges::any_of(plugin->List(), [](const Device& device) { return device.share > GpuShare{}; });
}

GpuShare UnhealthyShare(const IdVector<DeviceId, Device>& devices) {
  std::map<std::string_view, GpuShare> by_card;
  for (const Device& device : devices) {
    if (!device.healthy) by_card[device.card] += device.share;
  }
  GpuShare sum;
  for (const auto& [card, share] : by_card) sum += std::min(share, kWholeCard);
  return sum;
}

}  // namespace

void SetLabels(const std::map<std::string, std::optional<std::string>>& changes, Labels& labels) {
  for (const auto& [key, value] : changes) {
    labels.erase(key);
    if (value) labels.emplace(key, *value);
  }
}

Machine::Machine(const NodeGroup& group) : group_(group), hardware_(group.hardware) {
  if (const Hardware* hardware = group.hardware.get()) {
    const auto gpus = static_cast<std::size_t>(hardware->nvidia ? hardware->nvidia->count : 0);
    tree_ = std::make_shared<const PcieTree>(hardware->pcie, gpus, hardware->nics.size());
    for (const Vendor* vendor : Vendors()) vendor->SetInitialState(*hardware, state_);
  }
  Build();
}

Machine::Machine(const Machine& before, MachineState state)
    : group_(before.group_), hardware_(before.hardware_), tree_(before.tree_), state_(std::move(state)) {
  Build();
}

MachineState Machine::StateAfterEventsOf(const Machine& unedited) const {
  MachineState state = unedited.state_;
  if (state.nvidia == Machine(unedited.group_).state_.nvidia) state.nvidia = state_.nvidia;
  return state;
}

void Machine::Build() {
  if (group_.hardware || state_ != MachineState{}) node_ = group_.node;
  if (node_) SetLabels(state_.labels, node_->labels);
  if (node_) {
    std::erase_if(node_->taints, [&](const Taint& taint) { return state_.taints.contains({taint.key, taint.effect}); });
  }
  if (group_.hardware) RunPlugins(*group_.hardware);
  AcceptCounts();
  BreakCards();
  ApplyOutages();
  for (const Vendor* vendor : Vendors()) {
    vendor->AddBookableDevices(*this, bookable_);
    vendor->AddDeadCards(*this, dead_cards_);
  }
  is_out_of_service_ = state_.failures > 0 || state_.is_absent || node().unschedulable ||
                       std::ranges::any_of(node().taints, MarksDeadNode);
  evicts_pods_ = std::ranges::count(node().taints, TaintEffect::kNoExecute, &Taint::effect) > 0;
  gpus_down_ = UnhealthyShare(devices()) + std::max(gpus_ - kWholeCard * std::ssize(cards_), GpuShare{});
  for (const DeviceRange& range : table_.ranges()) {
    const Vendor* vendor = devices()[range.Id(0)].share > GpuShare{} ? VendorOf(range.resource) : nullptr;
    if (vendor != nullptr) gpu_ranges_.emplace_back(vendor, &range);
  }
  if (hardware_->kubelet.topology_policy != TopologyPolicy::kNone && table_.numa_nodes().size() > kMostNumaNodes) {
    complaints_.push_back(fmt::format(
        "kubelet: unsupported on machines with more than {} NUMA Nodes; a real kubelet would not start, and "
        "this one aligns nothing; set kubelet.topologyManagerPolicy to none",
        kMostNumaNodes));
    complainants_.push_back(nullptr);
  }
}

void Machine::BreakCards() {
  for (const DeviceId id : IdsBelow<DeviceId>(devices().size())) {
    const Device& device = devices()[id];
    if (device.share == GpuShare{}) continue;
    if (std::find(cards_.rbegin(), cards_.rend(), device.card) == cards_.rend()) cards_.push_back(device.card);
    if (!device.healthy || !state_.broken_cards.contains(device.card)) continue;
    node_->allocatable[device.resource] -= Amount{1};
    table_.MarkUnhealthy(id);
  }
}

void Machine::ApplyOutages() {
  if (state_.is_uncordoned || state_.cordons > 0) node_->unschedulable = state_.cordons > 0;
  if (state_.is_uncordoned) {
    std::erase_if(node_->taints, [](const Taint& taint) { return taint.key == "node.kubernetes.io/unschedulable"; });
  }
  // Only now, since the plugins were on the node before these came.
  for (const auto& [which, value] : state_.taints) {
    if (value) node_->taints.push_back({.key = which.first, .value = *value, .effect = which.second});
  }
  if ((state_.failures == 0 || state_.is_failure_unnoticed) && !state_.is_absent) return;
  for (const TaintEffect effect : {TaintEffect::kNoSchedule, TaintEffect::kNoExecute}) {
    node_->taints.push_back({.key = "node.kubernetes.io/unreachable", .effect = effect});
  }
  // So that not even a pod that tolerates everything starts here.
  for (auto& [resource, amount] : node_->allocatable) amount = {};
}

// Each sees the labels of those before it.
void Machine::RunPlugins(const Hardware& hardware) {
  Accept(OfferNfd(hardware, *node_));
  for (const Vendor* vendor : Vendors()) Accept(vendor->OfferOnPool(*this), vendor);
  if (hardware.rdma_shared) Accept(OfferRdmaShared(*hardware.rdma_shared, hardware.nics, *node_));
  if (hardware.sriov) Accept(OfferSriov(*hardware.sriov, hardware.nics, *tree_, *node_));
}

void Machine::Accept(Offer offer, const Vendor* vendor) {
  for (auto& [key, value] : offer.labels) {
    if (!state_.labels.contains(key)) node_->labels.try_emplace(key, std::move(value));
  }
  std::ranges::move(offer.complaints, std::back_inserter(complaints_));
  complainants_.resize(complaints_.size(), vendor);
  std::ranges::move(offer.managed_cards, std::back_inserter(managed_cards_));

  // Where plain counts replace all that a plugin makes of its cards, they are those cards and not further ones.
  const bool listed_cards = std::ranges::any_of(offer.plugins, HasCards);
  std::erase_if(offer.plugins, [&](const auto& plugin) {
    return plugin->List().empty() || node_->allocatable.contains(plugin->List().front().resource);
  });
  if (!listed_cards || std::ranges::any_of(offer.plugins, HasCards)) gpus_ += offer.gpus;

  for (auto& plugin : offer.plugins) {
    table_.Add(std::move(plugin));
    const DeviceRange& range = table_.ranges().back();
    node_->capacity[range.resource] = Amount{static_cast<std::int64_t>(range.size)};
    node_->allocatable[range.resource] = Amount{static_cast<std::int64_t>(range.healthy)};
  }
  for (const auto& [resource, amount] : offer.amounts) {
    if (node_->allocatable.try_emplace(resource, amount).second) node_->capacity[resource] = amount;
  }
}

void Machine::AcceptCounts() {
  static const auto kNoHardware = std::make_shared<const Hardware>();
  InferredDevices inferred{.first_card = gpus_.value / kWholeCard.value,
                           .hardware = hardware_ ? hardware_ : kNoHardware};
  InferDevices(*this, inferred);
  gpus_ += kWholeCard * inferred.cards;
  if (gpus_ == GpuShare{}) gpus_ = kWholeCard * inferred.labelled_cards;
  if (managed_cards_.empty()) managed_cards_ = std::move(inferred.managed_cards);
  hardware_ = std::move(inferred.hardware);

  std::size_t count = 0;
  for (const std::vector<Device>& devices : inferred.by_resource) count += devices.size();
  table_.Reserve(count);
  for (std::vector<Device>& devices : inferred.by_resource) {
    table_.Add(std::move(devices));
    // Events may have failed more than the Node object shows.
    const DeviceRange& range = table_.ranges().back();
    if (node_) node_->allocatable[range.resource] = Amount{static_cast<std::int64_t>(range.healthy)};
  }
}

bool Machine::OffersPartsOfCards(std::string_view resource) const {
  const DeviceRange* range = table_.Find(resource);
  return range != nullptr && devices()[range->Id(0)].share < kWholeCard;
}

Admission Machine::Admit(const AdmissionRequest& request, const DeviceBits& in_use,
                         std::span<const DeviceId> pinned) const {
  Admission admission = AllocateDevices(table_, hardware_->kubelet, request, in_use, pinned);
  const auto runs = [&admission] { return admission.fate == Admission::Fate::kRuns; };
  const auto fail_as = [&admission](Admission failure) {
    failure.devices = std::move(admission.devices);
    return failure;
  };
  if (request.is_already_running || !runs()) return admission;
  if (request.failure) return fail_as(*request.failure);
  for (const auto& [vendor, range] : gpu_ranges_) {
    if (std::ranges::none_of(admission.devices, std::bind_front(&DeviceRange::Has, range))) continue;
    admission = vendor->Start(*this, request, std::move(admission));
    if (!runs()) return admission;
  }
  for (const DeviceId id : admission.devices) {
    if (const auto dead = dead_cards_.find(devices()[id].card); dead != dead_cards_.end()) return fail_as(dead->second);
  }
  return admission;
}

}  // namespace fakefleet

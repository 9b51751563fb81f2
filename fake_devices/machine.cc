#include "fake_devices/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "fake_devices/inferred/counts.h"
#include "fake_devices/inferred/shown_cards.h"
#include "fake_devices/intel/offer.h"
#include "fake_devices/kubelet/device_manager.h"
#include "fake_devices/kubelet/topology_manager.h"
#include "fake_devices/nfd/pci_labels.h"
#include "fake_devices/nvidia/names.h"
#include "fake_devices/nvidia/offer.h"
#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/rdma/offer.h"
#include "fake_devices/runtime/cuda_start.h"

namespace fakefleet {
namespace {

bool HasCards(const std::unique_ptr<const DevicePlugin>& plugin) {
  return std::ranges::any_of(plugin->List(), [](const Device& device) { return device.share > GpuShare{}; });
}

// Returns how many devices of the card were healthy.
Amount FailCard(std::vector<Device>& devices, std::string_view card) {
  Amount failed;
  for (Device& device : devices) {
    if (device.card == card && std::exchange(device.healthy, false)) ++failed.value;
  }
  return failed;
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

Machine::Machine(const NodeGroup& group) : group_(group), hardware_(group.hardware) {
  if (const Hardware* hardware = group.hardware.get()) {
    const auto gpus = static_cast<std::size_t>(hardware->nvidia ? hardware->nvidia->count : 0);
    tree_ = std::make_shared<const PcieTree>(hardware->pcie, gpus, hardware->nics.size());
    if (hardware->nvidia) state_.nvidia = InitialState(*hardware->nvidia);
  }
  Build();
}

Machine::Machine(const Machine& before, MachineState state)
    : group_(before.group_), hardware_(before.hardware_), tree_(before.tree_), state_(std::move(state)) {
  Build();
}

void Machine::Build() {
  if (group_.hardware || state_ != MachineState{}) node_ = group_.node;
  ApplyLabelEvents();
  if (group_.hardware) RunPlugins(*group_.hardware);
  AcceptCounts(InferDevices(group_.node, gpus_.value / kWholeCard.value));
  BreakCards();
  ApplyOutages();
  for (const std::string& card : managed_cards_) {
    bookable_.push_back(IntelBookableCard(card, std::ssize(managed_cards_), node(), devices()));
    bookable_.back().healthy = !state_.broken_cards.contains(card);
  }
  is_out_of_service_ = state_.failures > 0 || state_.is_absent || node().unschedulable ||
                       std::ranges::any_of(node().taints, MarksDeadNode);
  gpus_down_ = UnhealthyShare(devices()) + std::max(gpus_ - kWholeCard * std::ssize(cards_), GpuShare{});
  for (const DeviceRange& range : table_.ranges()) {
    if (!IsNvidiaGpuResource(range.resource)) continue;
    for (std::size_t position = 0; position < range.size; ++position) nvidia_gpus_.Add(range.Id(position));
  }
  if (hardware_->kubelet.topology_policy != TopologyPolicy::kNone && table_.numa_nodes().size() > kMostNumaNodes) {
    complaints_.push_back(fmt::format(
        "kubelet: unsupported on machines with more than {} NUMA Nodes; a real kubelet would not start, and "
        "this one aligns nothing; set kubelet.topologyManagerPolicy to none",
        kMostNumaNodes));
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
  if (state_.failures == 0 && !state_.is_absent) return;
  for (const TaintEffect effect : {TaintEffect::kNoSchedule, TaintEffect::kNoExecute}) {
    node_->taints.push_back({.key = "node.kubernetes.io/unreachable", .effect = effect});
  }
  // So that not even a pod that tolerates everything starts here.
  for (auto& [resource, amount] : node_->allocatable) amount = {};
}

void Machine::ApplyLabelEvents() {
  for (const auto& [key, value] : state_.labels) {
    if (value) {
      node_->labels[key] = *value;
    } else {
      node_->labels.erase(key);
    }
  }
}

// Each sees the labels of those before it.
void Machine::RunPlugins(const Hardware& hardware) {
  const Labels& labels = node_->labels;
  Accept(OfferNfd(hardware, *node_));
  if (hardware.nvidia) Accept(OfferNvidia(*hardware.nvidia, state_.nvidia, tree_, labels, node_->taints));
  if (hardware.intel) {
    const IntelGpus gpus = AsDeployedOn(*node_, *hardware.intel, complaints_);
    Accept(OfferIntel(gpus));
    managed_cards_ = ManagedCards(gpus);
  }
  if (hardware.rdma_shared) Accept(OfferRdmaShared(*hardware.rdma_shared, hardware.nics, *node_));
  if (hardware.sriov) Accept(OfferSriov(*hardware.sriov, hardware.nics, *tree_, *node_));
}

void Machine::Accept(Offer offer) {
  for (auto& [key, value] : offer.labels) {
    if (!state_.labels.contains(key)) node_->labels.try_emplace(key, std::move(value));
  }
  std::ranges::move(offer.complaints, std::back_inserter(complaints_));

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

void Machine::AcceptCounts(InferredDevices inferred) {
  gpus_ += kWholeCard * inferred.cards;
  if (gpus_ == GpuShare{}) gpus_ = kWholeCard * CountUnofferedCards(group_.node);
  if (managed_cards_.empty()) managed_cards_ = std::move(inferred.managed_cards);
  if (!hardware_ || (inferred.nvidia && !hardware_->nvidia)) {
    auto hardware = hardware_ ? std::make_shared<Hardware>(*hardware_) : std::make_shared<Hardware>();
    hardware->nvidia = std::move(inferred.nvidia);
    hardware_ = std::move(hardware);
  }

  std::size_t count = 0;
  for (const std::vector<Device>& devices : inferred.by_resource) count += devices.size();
  table_.Reserve(count);
  for (std::vector<Device>& devices : inferred.by_resource) {
    for (const std::int32_t gpu : state_.nvidia.failed_gpus) {
      node_->allocatable[devices.front().resource] -= FailCard(devices, GpuName(static_cast<std::size_t>(gpu)));
    }
    table_.Add(std::move(devices));
  }
}

bool Machine::OffersPartsOfCards(std::string_view resource) const {
  const DeviceRange* range = table_.Find(resource);
  return range != nullptr && devices()[range->Id(0)].share < kWholeCard;
}

Admission Machine::Admit(const AdmissionRequest& request, const DeviceBits& in_use,
                         std::span<const DeviceId> pinned) const {
  Admission admission = AllocateDevices(table_, hardware_->kubelet, request, in_use, pinned);
  if (request.failure && admission.fate == Admission::Fate::kRuns && !request.is_already_running) {
    Admission failed = *request.failure;
    failed.devices = std::move(admission.devices);
    return failed;
  }
  const auto is_nvidia_gpu = [&](DeviceId id) { return nvidia_gpus_.Has(id); };
  if (request.is_already_running || std::ranges::none_of(admission.devices, is_nvidia_gpu)) return admission;
  admission = StartCuda(std::move(admission), request, group_.hardware ? &hardware_->runtime : nullptr,
                        hardware_->nvidia ? std::string_view(hardware_->nvidia->driver) : std::string_view{});
  const auto is_dead = [&](DeviceId id) { return state_.nvidia.IsDead(devices()[id].card); };
  if (admission.fate != Admission::Fate::kRuns || std::ranges::none_of(admission.devices, is_dead)) return admission;
  return CrashOnDeadCard(std::move(admission));
}

}  // namespace fakefleet

#include "fake_devices/node_object.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fake_devices/vendor.h"
#include "models/core/ascii.h"
#include "models/hardware/gpu_vendors.h"

namespace fakefleet {
namespace {

// Their values start with the vendor's name.
constexpr VendorNames::List kCloudLabels{"cloud.google.com/gke-accelerator", "k8s.amazonaws.com/accelerator",
                                         "karpenter.k8s.aws/instance-gpu-manufacturer",
                                         "kubernetes.azure.com/accelerator"};

bool StartsWithAny(std::string_view text, const VendorNames::List& prefixes) {
  return std::ranges::any_of(prefixes,
                             [text](std::string_view each) { return !each.empty() && text.starts_with(each); });
}

bool ShowsCard(std::string_view key, std::string_view value, const VendorNames& vendor) {
  constexpr std::string_view kPci = "feature.node.kubernetes.io/pci-";
  if (value == "false" || value == "0") return false;
  if (StartsWithAny(key, kCloudLabels)) return value.starts_with(vendor.name);
  if (!key.starts_with(kPci)) return StartsWithAny(key, vendor.shows);
  const std::string_view ids = key.substr(kPci.size());
  if (ids.starts_with(vendor.pci_id)) return !vendor.id_needs_class;
  return (ids.starts_with("03") || (ids.starts_with("12") && !vendor.id_needs_class)) &&
         ids.find(fmt::format("_{}", vendor.pci_id)) != std::string_view::npos;
}

// Schedulers that share cards, and plugins that pass them to virtual machines, have resources of their own.
bool MayBeCards(const Resources::value_type& entry) {
  return entry.second > Amount{} &&
         (entry.first.starts_with("nvidia.com/") || entry.first.find("gpu") != std::string::npos);
}

// Each unit of a GPU resource is a whole card, where no Vendor knows better.
void AddPlain(const StatedCount& count, InferredDevices& into) {
  if (count.capacity == 0) return;
  std::vector<Device>& devices = into.by_resource.emplace_back(static_cast<std::size_t>(count.capacity));
  const VendorNames* vendor = VendorNamesOfGpu(count.resource);
  const bool is_card = vendor != nullptr;
  std::int64_t number = 0;
  for (Device& device : devices) {
    device.resource = count.resource;
    device.healthy = number < count.allocatable;
    device.name = fmt::to_string(number++);
    if (is_card) {
      device.card = device.name = fmt::format("{}{}", vendor->card, device.name);
      device.share = kWholeCard;
    }
  }
  if (is_card) into.cards += count.capacity;
}

}  // namespace

std::optional<std::int64_t> LeadingCount(std::optional<std::string_view> text) {
  const std::int64_t count = text ? ascii::TakeNumber<std::int64_t>(*text).value_or(0) : 0;
  if (count < 1 || count > kMostDevices) return std::nullopt;
  return count;
}

std::vector<StatedCount> TakeGpuCounts(std::vector<StatedCount>& counts, std::string_view vendor) {
  std::vector<StatedCount> taken;
  std::erase_if(counts, [&](const StatedCount& count) {
    const VendorNames* names = VendorNamesOfGpu(count.resource);
    if (names == nullptr || names->name != vendor) return false;
    taken.push_back(count);
    return true;
  });
  return taken;
}

void InferDevices(const Machine& machine, InferredDevices& into) {
  const NodeTemplate& node = machine.group().node;
  std::vector<StatedCount> counts;
  for (const auto& [resource, allocatable] : node.allocatable) {
    const std::int64_t capacity = std::max(allocatable, AmountOf(node.capacity, resource)).value;
    if (IsExtendedResource(resource) && capacity <= kMostDevices)
      counts.push_back({resource, capacity, allocatable.value});
  }
  for (const Vendor* vendor : Vendors()) vendor->Infer(counts, machine, into);
  // The other devices come first in a pod's list.
  const auto of_vendors = std::ssize(into.by_resource);
  for (const StatedCount& count : counts) AddPlain(count, into);
  std::ranges::rotate(into.by_resource, into.by_resource.begin() + of_vendors);
  if (std::ranges::any_of(node.capacity, MayBeCards) || std::ranges::any_of(node.allocatable, MayBeCards))
    into.labelled_cards = 0;
}

const VendorNames* VendorOfUnofferedCards(const Machine& machine) {
  const Hardware& hardware = machine.hardware();
  for (const VendorNames& vendor : AllVendorNames()) {
    const auto is_offered = [&](const Device& device) { return VendorNamesOfGpu(device.resource) == &vendor; };
    const auto is_shown = [&](const auto& label) { return ShowsCard(label.first, label.second, vendor); };
    const bool has_cards = (vendor.name == "nvidia" && hardware.nvidia) || (vendor.name == "intel" && hardware.intel) ||
                           (machine.cards().empty() && std::ranges::any_of(machine.group().node.labels, is_shown));
    if (has_cards && !vendor.gpus.front().name.empty() && std::ranges::none_of(machine.devices(), is_offered)) {
      return &vendor;
    }
  }
  return nullptr;
}

std::optional<std::string> PointAtMissingPlugin(const NodeTemplate& node, std::string_view resource) {
  for (const VendorNames& vendor : AllVendorNames()) {
    const auto is_offered = [&vendor](const auto& entry) {
      return entry.second > Amount{} && StartsWithAny(entry.first, vendor.offers) &&
             !entry.first.ends_with("monitoring");
    };
    if (!StartsWithAny(resource, vendor.offers) || std::ranges::any_of(node.allocatable, is_offered)) continue;
    for (const auto& [key, value] : node.labels) {
      if (!ShowsCard(key, value, vendor)) continue;
      return fmt::format(
          "the label {}={} shows a card, but none is offered; see whether {} has a pod there, and what it logs", key,
          value, vendor.plugin);
    }
  }
  return std::nullopt;
}

}  // namespace fakefleet

#include "fake_devices/nfd/pci_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/ascii.h"
#include "models/hardware/gpu_catalogue.h"

namespace fakefleet {
namespace {

// In the order in which a label joins them, whatever the order in the configuration.
constexpr std::array<std::string_view, 5> kFields{"class", "vendor", "device", "subsystem_vendor", "subsystem_device"};
constexpr std::string_view kUnknownId = "0000";

struct PciDevice {
  std::array<std::string, kFields.size()> ids;  // Empty where unknown.
  bool is_sriov_capable = false;

  [[nodiscard]] const std::string& pci_class() const { return ids.front(); }
};

std::string DeviceIdOf(const NvidiaGpus& gpus) {
  const GpuModel* model = FindGpuModel(gpus.product);
  return model != nullptr ? fmt::format("{:04x}", model->pci_id >> 16) : "";
}

std::vector<PciDevice> PciDevicesOf(const Hardware& hardware) {
  std::vector<PciDevice> devices;
  if (hardware.nvidia && hardware.nvidia->count > 0) {
    devices.push_back({.ids = {"0302", "10de", DeviceIdOf(*hardware.nvidia)}});
  }
  if (hardware.intel) {
    for (const IntelCard& card : hardware.intel->cards) {
      if (card.pci_class.empty()) continue;
      const std::string id = card.device_id.substr(card.device_id.starts_with("0x") ? 2 : 0);
      devices.push_back({.ids = {card.pci_class, "8086", id}, .is_sriov_capable = card.has_virtual_functions});
    }
  }
  for (const Nic& nic : hardware.nics) {
    const std::string pci_class = nic.link_type == LinkType::kInfiniBand ? "0207" : "0200";
    devices.push_back({.ids = {pci_class, nic.vendor, nic.device}, .is_sriov_capable = nic.vfs > 0});
    if (nic.vfs > 0) devices.push_back({.ids = {pci_class, nic.vendor, nic.vf_device}});
  }
  return devices;
}

// Positions in kFields.
std::vector<std::size_t> LabelFields(const NfdConfig& config, std::vector<std::string>& complaints) {
  for (const std::string& field : config.label_fields) {
    if (std::ranges::find(kFields, field) != kFields.end()) continue;
    complaints.push_back(fmt::format("nfd-worker: ignoring invalid fields in deviceLabelFields: {}; use any of {}",
                                     field, fmt::join(kFields, ", ")));
  }
  std::vector<std::size_t> fields;
  for (std::size_t field = 0; field < kFields.size(); ++field) {
    if (std::ranges::count(config.label_fields, kFields[field]) > 0) fields.push_back(field);
  }
  if (fields.empty()) return {0, 1};
  return fields;
}

}  // namespace

Offer OfferNfd(const Hardware& hardware) {
  Offer offer;
  const std::vector<std::size_t> fields = LabelFields(hardware.nfd, offer.complaints);
  bool lacks_an_id = false;
  for (const PciDevice& device : PciDevicesOf(hardware)) {
    const auto covers = [&](const std::string& prefix) {
      return device.pci_class().starts_with(ascii::Lowercase(prefix));
    };
    if (std::ranges::none_of(hardware.nfd.class_whitelist, covers)) continue;
    std::vector<std::string> ids;
    for (const std::size_t field : fields) {
      const std::string& id = device.ids[field];
      lacks_an_id = lacks_an_id || id.empty();
      ids.push_back(ascii::Lowercase(id.empty() ? kUnknownId : id));
    }
    const std::string stem = fmt::format("feature.node.kubernetes.io/pci-{}", fmt::join(ids, "_"));
    offer.labels[stem + ".present"] = "true";
    if (device.is_sriov_capable) offer.labels[stem + ".sriov.capable"] = "true";
  }
  if (lacks_an_id) {
    offer.complaints.push_back(
        fmt::format("nfd-worker: subsystem IDs, and the device IDs of unknown cards, are not modelled and read {}; "
                    "state the real label under the pool's labels",
                    kUnknownId));
  }
  return offer;
}

}  // namespace fakefleet

#include "fake_devices/nfd/pci_labels.h"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/intel/labels.h"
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

void AddPciLabels(const Hardware& hardware, Offer& offer) {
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
}

// The sets of features, of which one must match a term.
std::vector<Labels> FeaturesFor(const FeatureTerm& term, const Hardware& hardware) {
  std::vector<Labels> features;
  if (term.is_of_modules) {
    Labels& modules = features.emplace_back();
    if (hardware.nvidia) modules.emplace("nvidia", "");
    if (!hardware.intel) return features;
    for (const IntelCard& card : hardware.intel->cards) {
      if (!card.pci_class.empty()) modules.emplace(card.driver, "");
    }
    return features;
  }
  for (const PciDevice& device : PciDevicesOf(hardware)) {
    Labels& attributes = features.emplace_back();
    for (std::size_t i = 0; i < kFields.size(); ++i) attributes.emplace(kFields[i], ascii::Lowercase(device.ids[i]));
    if (device.is_sriov_capable) attributes.emplace("sriov_totalvfs", "");
  }
  return features;
}

void ApplyRules(const std::vector<FeatureRule>& rules, const Hardware& hardware, Labels& labels) {
  const auto holds = [&hardware](const FeatureTerm& term) {
    return std::ranges::any_of(FeaturesFor(term, hardware),
                               [&term](const Labels& each) { return term.selector.Matches(each); });
  };
  const auto all_hold = [&holds](const std::vector<FeatureTerm>& terms) { return std::ranges::all_of(terms, holds); };
  for (const FeatureRule& rule : rules) {
    if (!all_hold(rule.all) || (!rule.any.empty() && std::ranges::none_of(rule.any, all_hold))) continue;
    for (const auto& [key, value] : rule.labels) labels[key] = value;
  }
}

std::optional<DaemonFault> WhyNoLabels(const NfdConfig& config, const NodeTemplate& node) {
  if (config.reach) {
    if (auto fault = WhyKeptOff(*config.reach, node))
      return DaemonFault{"it has no pod there, as " + fault->problem, fault->fix};
  }
  if (config.finds_pci_devices) return std::nullopt;
  return DaemonFault{"it reports no PCI device", "have pci in core.featureSources, and core.noPublish off"};
}

// Drops the labels whose names, without their namespace, the pattern is not found in. Returns whether it is valid.
bool KeepMatching(const std::string& pattern, Labels& labels) {
  if (pattern.empty()) return true;
  regex_t compiled{};
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return false;
  std::erase_if(labels, [&compiled](const auto& label) {
    return regexec(&compiled, label.first.substr(label.first.find('/') + 1).c_str(), 0, nullptr, 0) != 0;
  });
  regfree(&compiled);
  return true;
}

}  // namespace

Offer OfferNfd(const Hardware& hardware, const NodeTemplate& node) {
  const NfdConfig& config = hardware.nfd;
  Offer offer;
  if (const std::optional<DaemonFault> fault = WhyNoLabels(config, node)) {
    if (!PciDevicesOf(hardware).empty())
      offer.complaints.push_back(fmt::format("nfd-worker: {}; {}", fault->problem, fault->fix));
    return offer;
  }
  if (config.labels_pci_devices) AddPciLabels(hardware, offer);
  const bool had_pci_labels = !offer.labels.empty();
  ApplyRules(config.worker_rules, hardware, offer.labels);
  KeepMatching(config.worker_whitelist, offer.labels);
  if (hardware.intel) offer.labels.merge(IntelPciLabels(hardware.intel->cards));
  ApplyRules(config.master_rules, hardware, offer.labels);
  KeepMatching(config.master_whitelist, offer.labels);
  // NVIDIA's operators go by these labels.
  const auto is_of_pci = [](const auto& label) { return label.first.find("/pci-") != std::string::npos; };
  if ((hardware.nvidia || hardware.rdma_shared || hardware.sriov) && std::ranges::none_of(offer.labels, is_of_pci)) {
    if (!config.labels_pci_devices)
      offer.complaints.emplace_back("nfd-worker: it gives no pci- label; add pci to core.labelSources");
    if (had_pci_labels) offer.complaints.emplace_back("nfd-worker: labelWhiteList drops every pci- label; widen it");
  }
  return offer;
}

bool IsPortablePattern(const std::string& pattern) {
  // Nested repetitions make regcomp's time and memory grow exponentially.
  constexpr std::size_t kLongestPattern = 512;
  constexpr std::ptrdiff_t kMostRepetitions = 12;
  const auto repeats = [](char c) { return c == '+' || c == '*' || c == '?'; };
  const auto is_class = [](char first, char second) { return first == '\\' && ascii::IsAlphanumeric(second); };
  Labels none;
  return pattern.size() <= kLongestPattern && std::ranges::count_if(pattern, repeats) <= kMostRepetitions &&
         pattern.find('{') == std::string::npos && std::ranges::adjacent_find(pattern, is_class) == pattern.end() &&
         KeepMatching(pattern, none);
}

}  // namespace fakefleet

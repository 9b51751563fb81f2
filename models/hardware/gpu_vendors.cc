#include "models/hardware/gpu_vendors.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {
namespace {

constexpr auto kVendorNames = std::to_array<VendorNames>({
    {.name = "nvidia",
     .pci_id = "10de",
     .plugin = "NVIDIA's device plugin",
     .gpus = {{{"nvidia.com/gpu", "GPU"},
               {"nvidia.com/gpu.shared", "GPU.SHARED", true},
               {"nvidia.com/mig-", "MIG-", true}}},
     .card = "GPU-",
     .offers = {"nvidia.com/gpu", "nvidia.com/mig-"},
     .shows = {"nvidia.com/gpu.present", "nvidia.com/gpu.product", "nvidia.com/gpu.count"},
     .product_label = "nvidia.com/gpu.product"},
    {.name = "intel",
     .pci_id = "8086",
     .id_needs_class = true,
     .plugin = "Intel's GPU plugin",
     .gpus = {{{"gpu.intel.com/i915", "I915"}, {"gpu.intel.com/xe", "XE"}}},
     .card = "card",
     .offers = {"gpu.intel.com/i915", "gpu.intel.com/xe", "gpu.intel.com/dxg"},
     .shows = {"intel.feature.node.kubernetes.io/gpu", "gpu.intel.com/"},
     .product_label = "gpu.intel.com/product"},
    {.name = "amd",
     .pci_id = "1002",
     .plugin = "AMD's device plugin",
     .gpus = {{{"amd.com/gpu"}}},
     .card = "amdgpu-",
     .offers = {"amd.com/"},
     .shows = {"feature.node.kubernetes.io/amd-gpu", "feature.node.kubernetes.io/amd-vgpu", "amd.com/gpu."}},
    {.name = "habana", .pci_id = "1da3", .plugin = "Gaudi's device plugin", .offers = {"habana.ai/"}},
});

const VendorNames::Resource* FindGpuResource(const VendorNames& vendor, std::string_view resource) {
  const auto* found = std::ranges::find_if(vendor.gpus, [resource](const VendorNames::Resource& gpu) {
    return !gpu.name.empty() && (gpu.name.ends_with('-') ? resource.starts_with(gpu.name) : resource == gpu.name);
  });
  return found == vendor.gpus.end() ? nullptr : found;
}

}  // namespace

std::span<const VendorNames> AllVendorNames() { return kVendorNames; }

const VendorNames* VendorNamesOfGpu(std::string_view resource) {
  const auto* found = std::ranges::find_if(
      kVendorNames, [resource](const VendorNames& vendor) { return FindGpuResource(vendor, resource) != nullptr; });
  return found == kVendorNames.end() ? nullptr : found;
}

bool NamesPartOfCard(std::string_view resource) {
  const VendorNames* vendor = VendorNamesOfGpu(resource);
  return vendor != nullptr && FindGpuResource(*vendor, resource)->is_part;
}

bool SoundsLikeGpu(std::string_view device) {
  for (const VendorNames& vendor : kVendorNames) {
    for (const VendorNames::Resource& gpu : vendor.gpus) {
      const std::string_view word = gpu.name.substr(gpu.name.find('/') + 1);
      // Two letters may be part of any word.
      if (!word.empty() && (word.size() > 2 ? device.find(word) != std::string_view::npos : device == word))
        return true;
    }
  }
  return false;
}

bool IsGpuCard(std::string_view card) {
  return std::ranges::any_of(kVendorNames, [card](const VendorNames& vendor) {
    return !vendor.card.empty() && card.starts_with(vendor.card);
  });
}

std::string HeadingOf(std::string_view resource) {
  const VendorNames* vendor = VendorNamesOfGpu(resource);
  const VendorNames::Resource* gpu = vendor != nullptr ? FindGpuResource(*vendor, resource) : nullptr;
  if (gpu == nullptr || gpu->heading.empty()) return std::string(resource);
  return fmt::format("{}{}", gpu->heading, resource.substr(gpu->name.size()));
}

std::string ProductLabelOf(std::string_view resource) {
  constexpr std::string_view kRenamed = ".shared";
  if (resource.ends_with(kRenamed)) resource.remove_suffix(kRenamed.size());
  const VendorNames* vendor = VendorNamesOfGpu(resource);
  const bool has_own = vendor == nullptr || vendor->product_label.empty() || NamesPartOfCard(resource);
  return has_own ? fmt::format("{}.product", resource) : std::string(vendor->product_label);
}

std::optional<std::string_view> GpuProductOf(const Labels& labels) {
  for (const VendorNames& vendor : kVendorNames) {
    if (const auto product = FindLabel(labels, vendor.product_label)) return product;
  }
  return std::nullopt;
}

std::string PartitioningOf(const Labels& labels) {
  const std::string_view config = FindLabel(labels, "nvidia.com/mig.config").value_or("");
  const std::string_view state = FindLabel(labels, "nvidia.com/mig.config.state").value_or("success");
  if (state != "success") return fmt::format("{} ({})", config, state);
  return config == "all-disabled" ? "" : std::string(config);
}

}  // namespace fakefleet

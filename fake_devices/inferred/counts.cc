#include "fake_devices/inferred/counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "fake_devices/inferred/vendors.h"
#include "models/hardware/intel.h"

namespace fakefleet {
namespace {

constexpr std::string_view kAmdGpu = "amd.com/gpu";

// These come from labels, and no plugin lists them.
bool IsAmountOnly(std::string_view resource) {
  return resource == "gpu.intel.com/millicores" || resource == "gpu.intel.com/memory.max" ||
         resource == "gpu.intel.com/tiles";
}

void AddPlain(const StatedCount& count, InferredDevices& into) {
  if (count.capacity == 0) return;
  std::vector<Device>& devices = into.by_resource.emplace_back(static_cast<std::size_t>(count.capacity));
  const bool is_card = count.resource == kAmdGpu;
  std::int64_t number = 0;
  for (Device& device : devices) {
    device.resource = count.resource;
    device.healthy = number < count.allocatable;
    device.name = fmt::to_string(number++);
    if (is_card) {
      device.card = device.name = "amdgpu-" + device.name;
      device.share = kWholeCard;
    }
  }
  if (is_card) into.cards += count.capacity;
}

}  // namespace

std::optional<std::int64_t> LeadingCount(std::optional<std::string_view> text) {
  std::int64_t count = 0;
  if (text) std::from_chars(text->begin(), text->end(), count);
  if (count < 1 || count > kMostDevices) return std::nullopt;
  return count;
}

bool IsNvidiaGpuResource(std::string_view resource) {
  return resource == kNvidiaGpu || resource == "nvidia.com/gpu.shared" || resource.starts_with("nvidia.com/mig-");
}

InferredDevices InferDevices(const NodeTemplate& node, std::int64_t first_card) {
  InferredDevices inferred;
  std::vector<StatedCount> nvidia;
  std::vector<StatedCount> intel;
  for (const auto& [resource, allocatable] : node.allocatable) {
    if (!IsExtendedResource(resource) || IsAmountOnly(resource)) continue;
    const StatedCount count{.resource = resource,
                            .capacity = std::max(allocatable, AmountOf(node.capacity, resource)).value,
                            .allocatable = allocatable.value};
    if (count.capacity > kMostDevices) continue;
    if (IsNvidiaGpuResource(resource)) {
      nvidia.push_back(count);
    } else if (resource == kIntelI915 || resource == kIntelXe) {
      intel.push_back(count);
    } else {
      AddPlain(count, inferred);
    }
  }
  if (!nvidia.empty()) InferNvidia(nvidia, node.labels, first_card, inferred);
  if (!intel.empty()) InferIntel(intel, node, first_card, inferred);
  return inferred;
}

}  // namespace fakefleet

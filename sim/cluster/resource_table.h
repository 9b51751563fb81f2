#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "models/core/amount.h"
#include "models/core/ids.h"
#include "models/kube/resources.h"

namespace fakefleet {

// The two non-zero requests are booked like resources of their own; a node offers as much of them as of the real ones.
enum class ResourceId : std::uint32_t { kCpuId, kMemoryId, kPodsId, kNonZeroCpuId, kNonZeroMemoryId };

constexpr bool IsNonZeroTwin(ResourceId id) {
  return id == ResourceId::kNonZeroCpuId || id == ResourceId::kNonZeroMemoryId;
}

// When any pod of a run takes a part of an NVIDIA card, every pod books its GPUs in thousandths too, under this name.
inline constexpr std::string_view kGpuMilli = "nvidia.com/gpu (thousandths)";
inline constexpr Amount kMilliPerCard{1000};

// The resources that are also booked card by card.
inline constexpr auto kCardResources =
    std::to_array<std::string_view>({kGpuMilli, "gpu.intel.com/i915", "gpu.intel.com/xe", "gpu.intel.com/millicores",
                                     "gpu.intel.com/memory.max", "gpu.intel.com/tiles"});

struct ResourceAmount {
  ResourceId resource{};
  Amount amount;
  auto operator<=>(const ResourceAmount&) const = default;
};

// Numbers the resources that a run meets.
class ResourceTable {
 public:
  ResourceTable() {
    for (const std::string_view name : {kCpu, kMemory, kPods}) Intern(name);
    names_.Add(std::string(kCpu));
    names_.Add(std::string(kMemory));
  }

  ResourceId Intern(std::string_view name) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    return ids_.emplace(name, names_.Add(std::string(name))).first->second;
  }
  [[nodiscard]] const std::string& Name(ResourceId id) const { return names_[id]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  std::map<std::string, ResourceId, std::less<>> ids_;
  IdVector<ResourceId, std::string> names_;
};

}  // namespace fakefleet

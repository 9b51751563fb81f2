#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/amount.h"
#include "models/core/ids.h"
#include "models/kube/resources.h"

namespace fakefleet {

// The two non-zero requests are booked like resources of their own; a node offers as much of them as of the real ones.
enum class ResourceId : std::uint32_t { kCpuId, kMemoryId, kPodsId, kNonZeroCpuId, kNonZeroMemoryId };

constexpr bool IsNonZeroTwin(ResourceId id) {
  return id == ResourceId::kNonZeroCpuId || id == ResourceId::kNonZeroMemoryId;
}

inline constexpr Amount kMilliPerDevice{1000};
// A count of devices is cut to this before it is multiplied, so that nothing overflows.
inline constexpr std::int64_t kMoreThanAnyNodeHas = 1 << 20;

struct ResourceAmount {
  ResourceId resource{};
  Amount amount;
  auto operator<=>(const ResourceAmount&) const = default;
};

// Zero for a resource that is not listed.
inline Amount AmountIn(std::span<const ResourceAmount> amounts, ResourceId resource) {
  const auto found = std::ranges::find(amounts, resource, &ResourceAmount::resource);
  return found == amounts.end() ? Amount{} : found->amount;
}

// Numbers the amounts that a run books: resources, and the capacities of devices.
class ResourceTable {
 public:
  ResourceTable() {
    for (const std::string_view name : {kCpu, kMemory, kPods}) Intern(name);
    names_.Add(std::string(kCpu));
    names_.Add(std::string(kMemory));
  }

  [[nodiscard]] std::optional<ResourceId> Find(std::string_view name) const {
    const auto known = ids_.find(name);
    return known == ids_.end() ? std::nullopt : std::optional(known->second);
  }
  ResourceId Intern(std::string_view name) {
    if (const std::optional<ResourceId> known = Find(name)) return *known;
    return ids_.emplace(name, names_.Add(std::string(name))).first->second;
  }
  std::vector<ResourceAmount> Intern(const Resources& amounts) {
    std::vector<ResourceAmount> numbered;
    for (const auto& [name, amount] : amounts) numbered.push_back({Intern(name), amount});
    return numbered;
  }
  [[nodiscard]] const std::string& Name(ResourceId id) const { return names_[id]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

  // Where pods take fractions of a resource's devices, each device has a capacity of kMilliPerDevice. It is booked
  // under an id of its own, which bears the resource's name, while the resource's id counts only what is taken whole.
  ResourceId InternMilli(std::string_view name) {
    const ResourceId whole = Intern(name);
    const auto [entry, is_new] = milli_of_.try_emplace(whole);
    if (is_new) entry->second = names_.Add(std::string(name));
    return entry->second;
  }
  // The id that counts fractions too: the resource's own, unless it has such a capacity.
  [[nodiscard]] ResourceId WithFractions(ResourceId id) const {
    const auto milli = milli_of_.find(id);
    return milli == milli_of_.end() ? id : milli->second;
  }
  [[nodiscard]] bool IsMilli(ResourceId id) const {
    return std::ranges::any_of(milli_of_, [id](const auto& entry) { return entry.second == id; });
  }
  // Whether Kubernetes knows it as a resource, and it is not a second way of counting one.
  [[nodiscard]] bool IsResource(ResourceId id) const { return !IsNonZeroTwin(id) && !IsMilli(id); }

  [[nodiscard]] std::string Format(ResourceId id, Amount amount) const {
    if (!IsMilli(id)) return FormatQuantity(Name(id), amount);
    return fmt::to_string(static_cast<double>(amount.value) / static_cast<double>(kMilliPerDevice.value));
  }

 private:
  std::map<std::string, ResourceId, std::less<>> ids_;
  IdVector<ResourceId, std::string> names_;
  std::map<ResourceId, ResourceId> milli_of_;
};

}  // namespace fakefleet

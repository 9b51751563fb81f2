#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/core/ascii.h"
#include "models/core/nearest.h"
#include "models/hardware/gpu_vendors.h"
#include "sim/explain/pod/edit.h"

namespace fakefleet {
namespace {

std::string_view Domain(std::string_view name) { return name.substr(0, name.find('/')); }
std::string_view Device(std::string_view name) { return name.substr(name.find('/') + 1); }

enum class Unit : std::uint8_t { kGpu, kOtherDevice, kMeasure };

// A measure is so many bytes, cores or per cent of a device. Kubernetes knows no units, so only the name tells.
Unit UnitOf(std::string_view name) {
  const std::string device = ascii::Lowercase(Device(name));
  const auto has_any = [&device](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&device](std::string_view word) { return device.find(word) != std::string::npos; });
  };
  if (has_any({"mem", "vram", "core", "milli", "percent", "ratio", "tiles", "priority", "epc", "monitoring"})) {
    return Unit::kMeasure;
  }
  return SoundsLikeGpu(device) ? Unit::kGpu : Unit::kOtherDevice;
}

// Whether an amount of the one means the same of the other: a slip of the finger, or a like device.
bool AreAlike(std::string_view asked, std::string_view offered) {
  const Unit unit = UnitOf(asked);
  if ((unit == Unit::kMeasure) != (UnitOf(offered) == Unit::kMeasure)) return false;
  if (IsWithinSlips(asked, offered, 1)) return true;
  if (unit == Unit::kMeasure || unit != UnitOf(offered)) return false;
  return Domain(asked) == Domain(offered) || Device(asked) == Device(offered) ||
         Nearest(asked, std::array{offered}).has_value();
}

bool AsksForBoth(const PodTemplate& pod, const std::string& one, const std::string& other) {
  return std::ranges::any_of(pod.containers, [&](const Container& container) {
    return AmountOf(container.requests, one) > Amount{} && AmountOf(container.requests, other) > Amount{};
  });
}

void Rename(PodTemplate& pod, const std::string& from, const std::string& to) {
  for (Container& container : pod.containers) {
    if (const auto request = container.requests.extract(from)) container.requests[to] += request.mapped();
  }
}

// The most alike of the resources that the node has free, preferring one of which it has enough.
std::optional<std::string> Substitute(Cluster& cluster, const Plan& plan, const std::string& asked, Amount need) {
  const NodeId node = plan.node;
  std::optional<std::pair<std::pair<bool, std::size_t>, std::string>> best;
  for (const auto& [offered, all] : cluster.nodes().KindOf(node).node().allocatable) {
    if (all == Amount{} || offered == asked || !IsExtendedResource(offered) || !AreAlike(asked, offered)) continue;
    if (AsksForBoth(plan.edited, asked, offered)) continue;  // The two amounts would be added up.
    const Amount free = cluster.Free(node, cluster.ResourceNamed(offered));
    const std::pair rank(free < need, EditDistance(asked, offered));
    if (free > Amount{} && (!best || rank < best->first)) best.emplace(rank, offered);
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace

void SwapResources(const PendingPod& pod, Plan& plan) {
  Cluster& cluster = pod.cluster();
  for (const auto& [asked, need] : TotalRequests(pod.spec())) {
    if (need == Amount{} || !IsExtendedResource(asked)) continue;
    if (cluster.Free(plan.node, cluster.ResourceNamed(asked)) >= need) continue;
    if (const auto other = Substitute(cluster, plan, asked, need)) {
      plan.Add({"other-resource", fmt::format("ask for {} instead of {}", *other, asked),
                [from = asked, to = *other](PodTemplate& spec) { Rename(spec, from, to); }});
    }
  }
}

}  // namespace fakefleet

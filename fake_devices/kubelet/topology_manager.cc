#include "fake_devices/kubelet/topology_manager.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <functional>
#include <tuple>

namespace fakefleet {
namespace {

using MaskSet = std::bitset<std::size_t{1} << kMostNumaNodes>;

std::size_t CountIn(const CountByNumaNode& counts, NumaMask mask) {
  std::size_t sum = 0;
  for (; mask != 0; mask &= mask - 1) sum += counts[static_cast<std::size_t>(std::countr_zero(mask))];
  return sum;
}

bool IsHint(const NumaDemand& demand, NumaMask mask) {
  return (demand.reused & ~mask) == 0 && CountIn(demand.usable, mask) >= demand.wanted;
}

// The fewest NUMA nodes that would hold the demand on an empty machine.
int PreferredWidth(const NumaDemand& demand) {
  CountByNumaNode largest_first = demand.total;
  std::ranges::sort(largest_first, std::greater{});
  int width = 0;
  std::size_t sum = 0;
  for (const std::size_t count : largest_first) {
    if (sum >= demand.wanted) break;
    sum += count;
    ++width;
  }
  return width;
}

// A merged hint is preferred only if every resource prefers that very mask.
std::optional<NumaMask> PreferredMask(NumaMask all, std::span<const NumaDemand> demands) {
  const int width = PreferredWidth(demands.front());
  if (std::ranges::any_of(demands, [&](const NumaDemand& demand) { return PreferredWidth(demand) != width; })) {
    return std::nullopt;
  }
  for (NumaMask mask = 1; mask <= all; ++mask) {
    if (std::popcount(mask) != width) continue;
    if (std::ranges::all_of(demands, [&](const NumaDemand& demand) { return IsHint(demand, mask); })) return mask;
  }
  return std::nullopt;
}

MaskSet Intersections(const MaskSet& masks, NumaMask with, NumaMask all) {
  MaskSet result;
  for (NumaMask mask = 1; mask <= all; ++mask) {
    if (masks[mask]) result.set(mask & with);
  }
  return result;
}

// Of the intersections of one hint per resource, the kubelet takes one as wide as the neediest resource's narrowest
// hint; failing that the widest below, and then the narrowest above.
NumaMask BestOtherMask(NumaMask all, std::span<const NumaDemand> demands) {
  MaskSet merged;
  merged.set(all);
  int needed_width = 0;
  for (const NumaDemand& demand : demands) {
    if (!IsHint(demand, all)) continue;  // A shortage, which the device manager reports.
    MaskSet next;
    int narrowest = std::popcount(all);
    for (NumaMask hint = 1; hint <= all; ++hint) {
      if (!IsHint(demand, hint)) continue;
      narrowest = std::min(narrowest, std::popcount(hint));
      next |= Intersections(merged, hint, all);
    }
    merged = next;
    needed_width = std::max(needed_width, narrowest);
  }
  const auto rank = [&](NumaMask mask) {
    const int excess = std::popcount(mask) - needed_width;
    return std::tuple(excess > 0, std::max(excess, -excess), mask);
  };
  NumaMask best = all;
  for (NumaMask mask = 1; mask < all; ++mask) {
    if (merged[mask] && rank(mask) < rank(best)) best = mask;
  }
  return best;
}

}  // namespace

std::optional<NumaMask> Align(TopologyPolicy policy, std::size_t numa_nodes, std::span<const NumaDemand> demands) {
  const NumaMask all = (NumaMask{1} << numa_nodes) - 1;
  if (demands.empty()) return all;
  const std::optional<NumaMask> preferred = PreferredMask(all, demands);
  if (policy == TopologyPolicy::kBestEffort) return preferred ? *preferred : BestOtherMask(all, demands);
  if (policy == TopologyPolicy::kSingleNumaNode && preferred && !std::has_single_bit(*preferred)) return std::nullopt;
  return preferred;
}

}  // namespace fakefleet

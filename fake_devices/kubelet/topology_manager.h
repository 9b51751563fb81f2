#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "models/hardware/hardware.h"

namespace fakefleet {

// The kubelet's own limit, since it tries every set of them.
inline constexpr std::size_t kMostNumaNodes = 8;

// A set of NUMA nodes, a bit for each.
using NumaMask = std::uint32_t;
using CountByNumaNode = std::array<std::size_t, kMostNumaNodes>;

// What a container or a pod asks of one resource whose devices have NUMA nodes.
struct NumaDemand {
  std::size_t wanted = 0;
  CountByNumaNode total{};   // Busy and unhealthy devices too.
  CountByNumaNode usable{};  // Free, or left by the pod's init containers.
  NumaMask reused = 0;       // Where the latter are. Every hint must include them.
};

// The NUMA nodes from which to take devices first, or nothing if the policy refuses. Requires a policy other than
// none, and numa_nodes <= kMostNumaNodes.
std::optional<NumaMask> Align(TopologyPolicy policy, std::size_t numa_nodes, std::span<const NumaDemand> demands);

}  // namespace fakefleet

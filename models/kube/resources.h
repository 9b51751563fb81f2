#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "models/core/amount.h"

namespace fakefleet {

inline constexpr std::string_view kCpu = "cpu";
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kEphemeralStorage = "ephemeral-storage";
inline constexpr std::string_view kPods = "pods";
inline constexpr std::string_view kHugePages = "hugepages-";  // The page size follows.
inline constexpr std::string_view kNvidiaGpu = "nvidia.com/gpu";
// The resource that is meant where the input says only how many GPUs.
inline constexpr std::string_view kDefaultGpuResource = kNvidiaGpu;

using Resources = std::map<std::string, Amount, std::less<>>;

// Zero for a resource that is not listed.
Amount AmountOf(const Resources& resources, std::string_view name);

// Whether the name has a domain outside kubernetes.io, as the names of devices do.
bool IsExtendedResource(std::string_view name);

// Whether a limit of it may be above the request. That of a device or of huge pages may not.
inline bool MayOvercommit(std::string_view name) { return !IsExtendedResource(name) && !name.starts_with(kHugePages); }

// As a manifest would write it: "500m", "8", "64Gi".
std::string FormatQuantity(std::string_view resource, Amount amount);
// As an API server prints it, which also shortens 2000 to "2k".
std::string CanonicalQuantity(std::string_view resource, Amount amount);

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fakefleet {

inline constexpr std::string_view kPluginConfigLabel = "nvidia.com/device-plugin.config";
inline constexpr std::string_view kWorkloadLabel = "nvidia.com/gpu.workload.config";
inline constexpr std::string_view kMigConfigLabel = "nvidia.com/mig.config";
inline constexpr std::string_view kMigStateLabel = "nvidia.com/mig.config.state";

// nvidia.com/NAME, a resource or a label.
std::string NvidiaKey(std::string_view name);

// A MIG profile as resources and labels spell it: 1g.5gb.me for 1g.5gb+me.
std::string DottedProfile(std::string_view profile);

std::string GpuName(std::size_t gpu);                                                         // GPU-3
std::string MigInstanceName(std::size_t gpu, std::string_view profile, std::int32_t number);  // MIG-3-2g.10gb-0
std::string ReplicaName(std::string_view device, std::int64_t replica);                       // GPU-3::0

// The index of the card behind any of those names. Empty for other vendors' devices.
std::optional<std::size_t> GpuOfDevice(std::string_view device);

}  // namespace fakefleet

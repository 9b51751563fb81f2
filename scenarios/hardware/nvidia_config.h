#pragma once

#include <optional>
#include <string_view>

#include "models/hardware/nvidia.h"
#include "scenarios/document/field.h"

// The formats of NVIDIA's components, which a Scenario shares with their own files.
namespace fakefleet {

inline constexpr std::string_view kMigConfigKey = "nvidia.com/mig.config";
inline constexpr std::string_view kPluginConfigKey = "nvidia.com/device-plugin.config";

using MigConfigs = decltype(NvidiaGpus::mig_configs);
using PluginConfigs = decltype(NvidiaGpus::plugin_configs);

std::optional<MigStrategy> ReadMigStrategy(const Field& field);

// A name, or a list of mig-parted entries.
MigConfig ReadMigConfig(const Field& field);

MigConfigs ReadMigPartedFile(const Field& file);

// Values that the plugin would refuse are kept, so that it can refuse them on the node.
GpuSharing ReadSharing(const Field& sharing);
NvidiaPluginConfig ReadPluginConfig(const Field& file);

// Whether the text is numbers parted by dots, as 580.82.07 is.
bool IsDriverVersion(std::string_view text);

}  // namespace fakefleet

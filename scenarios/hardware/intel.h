#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/intel/fakedev.h"
#include "models/hardware/intel.h"
#include "scenarios/document/field.h"
#include "scenarios/document/input_file.h"

// The readers of Intel's cards and of its GPU plugin's settings.
namespace fakefleet {

// A pool's `intel` block, which may be absent, laid over the `gpus` of its preset and over the input's deployments.
// Relative paths in it start at `base_folder`, which is empty for the working directory.
std::optional<IntelGpus> ReadIntel(const Field& intel, const std::string& base_folder, InputLog& log,
                                   std::optional<IntelGpus> gpus = {},
                                   const std::vector<IntelDeployment>& deployments = {});

// The gpu_fakedev spec in a file, or nothing after reporting why not. A missing file is reported at `named_at`.
std::optional<FakedevSpec> ReadFakedevFile(const std::string& path, const Location& named_at, Diagnostics& diagnostics,
                                           InputLog& log);

// A release of Intel's GPU plugin.
struct IntelRelease {
  std::optional<int> minor;  // Of 0.MINOR. Absent for a tag such as devel.

  [[nodiscard]] bool has_resource_manager() const { return minor.value_or(0) < 34; }
  [[nodiscard]] IntelPluginFlags Defaults() const {
    return {.monitoring_mode = minor.value_or(36) < 36 ? IntelMonitoringMode::kSplit : IntelMonitoringMode::kSingle};
  }
};

// The IDs of a list such as 0x56c0,0x0bd5. Nothing if the plugin would refuse it.
std::optional<std::vector<std::string>> SplitDeviceIds(std::string_view list);

// What the plugin makes of its container's command and args. They may hold secrets, so no message quotes them.
IntelPluginFlags ReadIntelArgs(const Field& container, IntelRelease release);

// Nothing unless the object is a GpuDevicePlugin, or a DaemonSet that runs Intel's GPU plugin.
std::optional<IntelDeployment> ReadIntelDeployment(const Field& object, std::string_view kind);

}  // namespace fakefleet

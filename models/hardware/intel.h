#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/amount.h"
#include "models/hardware/daemon.h"
#include "models/kube/labels.h"

namespace fakefleet {

inline constexpr std::string_view kIntelPrefix = "gpu.intel.com/";
inline constexpr std::string_view kIntelI915 = "gpu.intel.com/i915";
inline constexpr std::string_view kIntelXe = "gpu.intel.com/xe";

// One cardN of sys/class/drm whose vendor is Intel.
struct IntelCard {
  std::string name;
  std::string driver = "i915";
  std::string device_id;  // Such as 0x56c0. A fake card has none.
  std::string pci_class;  // Such as 0380. A fake card is not on the PCI bus, and has none.
  Amount memory_per_tile;
  std::int32_t tiles = 1;
  std::int32_t numa_node = -1;
  bool has_virtual_functions = false;  // It is a PF, and its VFs are used in its place.
  bool has_device_files = true;        // In dev/dri.
  bool operator==(const IntelCard&) const = default;
};

enum class IntelAllocationPolicy : std::uint8_t { kNone, kBalanced, kPacked };
enum class IntelMonitoringMode : std::uint8_t { kSingle, kSplit };

struct IntelPluginFlags {
  std::int32_t shared_dev_num = 1;
  IntelAllocationPolicy allocation_policy = IntelAllocationPolicy::kNone;
  bool enable_monitoring = false;
  IntelMonitoringMode monitoring_mode = IntelMonitoringMode::kSingle;
  bool resource_manager = false;
  std::vector<std::string> allow_ids, deny_ids;
  std::optional<DaemonFault> fault;  // Why the plugin does not run, whatever the flags above.
  bool operator==(const IntelPluginFlags&) const = default;
};

// A GpuDevicePlugin, or the plugin's DaemonSet.
struct IntelDeployment {
  std::string name;  // With its kind.
  DaemonReach reach;
  IntelPluginFlags flags;
};

// A node's Intel cards, as its sysfs shows them, and the flags of the device plugin.
struct IntelGpus {
  std::vector<IntelCard> cards;  // In text order: card10 precedes card2.
  Labels xe_link_labels;
  std::optional<std::string> scan_error;  // Why sys/class/drm could not be listed.
  IntelPluginFlags flags;
  // If there are any, only they run the plugin, each with its own flags.
  std::vector<IntelDeployment> deployments;
};

}  // namespace fakefleet

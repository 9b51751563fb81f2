#pragma once

#include <cstdint>
#include <functional>

#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/plugin.h"
#include "models/hardware/gpu_catalogue.h"

// The device plugin's preferred allocation. `available`, `required` and `count` are as for DevicePlugin::Prefer, and
// the answers are sorted.

namespace fakefleet {

// How well two GPUs of a node of `gpus` are connected: their PCIe closeness, plus their direct NVLinks. Links that end
// at an NVSwitch do not count. `model` is null for an unknown product.
std::int64_t LinkScore(const PcieTree& tree, const GpuModel* model, std::size_t gpus, std::size_t one,
                       std::size_t other);

using PairScore = std::function<std::int64_t(std::size_t, std::size_t)>;

// With more GPUs available than this, there are too many splits to try.
inline constexpr std::size_t kMostGpusSplitExactly = 12;

// For whole GPUs: the best group of the best split of `available` into groups of `count`, so that what is left is well
// connected too. Beyond kMostGpusSplitExactly, the best group that can be grown one GPU at a time.
DevicePlugin::Positions PreferBestEffort(const PairScore& score, const DevicePlugin::Positions& available,
                                         const DevicePlugin::Positions& required, std::size_t count);

enum class ReplicaPolicy : std::uint8_t { kDistributed, kPacked };

// For replicas and MIG instances, where position P is an ID of device P / `replicas`: one ID at a time, from the device
// with the fewest in use or, if packed, the most.
DevicePlugin::Positions PreferReplicas(ReplicaPolicy policy, std::size_t replicas,
                                       const DevicePlugin::Positions& available,
                                       const DevicePlugin::Positions& required, std::size_t count);

}  // namespace fakefleet

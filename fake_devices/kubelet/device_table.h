#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/device.h"
#include "fake_devices/kubelet/admission.h"
#include "fake_devices/plugin.h"
#include "models/hardware/hardware.h"

namespace fakefleet {

// The devices of one resource. Their ids are consecutive, in the order of the plugin's list.
struct DeviceRange {
  std::string resource;
  std::size_t first = 0, size = 0, healthy = 0;
  std::unique_ptr<const DevicePlugin> plugin;  // None behind a plain count.
  bool has_numa_nodes = false;

  [[nodiscard]] DeviceId Id(std::size_t position) const { return IdAt<DeviceId>(first + position); }
  [[nodiscard]] bool Has(DeviceId id) const { return Index(id) >= first && Index(id) < first + size; }
};

// Every device that a node's kubelet knows.
class DeviceTable {
 public:
  // Both require at least one device, and all of one resource that is not here yet.
  void Add(std::unique_ptr<const DevicePlugin> plugin);
  void Add(std::vector<Device> devices);
  // Call it after the last Add.
  void MarkUnhealthy(DeviceId id);
  void Reserve(std::size_t more) { devices_.Reserve(devices_.size() + more); }

  // Null if the resource has no devices.
  [[nodiscard]] const DeviceRange* Find(std::string_view resource) const;
  [[nodiscard]] const std::vector<DeviceRange>& ranges() const { return ranges_; }
  [[nodiscard]] const IdVector<DeviceId, Device>& devices() const { return devices_; }
  [[nodiscard]] const DeviceBits& healthy() const { return healthy_; }
  // Those that have a device, in ascending order.
  [[nodiscard]] const std::vector<std::int32_t>& numa_nodes() const { return numa_nodes_; }

 private:
  IdVector<DeviceId, Device> devices_;
  std::vector<DeviceRange> ranges_;
  DeviceBits healthy_;
  std::vector<std::int32_t> numa_nodes_;
};

// The kubelet's part of admission: the pod gets its devices or is refused. Resources without devices are passed over.
// `pinned` is as for Machine::Admit. With more than kMostNumaNodes, the policy is taken as none.
Admission AllocateDevices(const DeviceTable& table, const KubeletConfig& config, const AdmissionRequest& request,
                          const DeviceBits& in_use, std::span<const DeviceId> pinned);

}  // namespace fakefleet

#include "fake_devices/kubelet/device_table.h"

#include <algorithm>
#include <utility>

namespace fakefleet {

void DeviceTable::Add(std::unique_ptr<const DevicePlugin> plugin) {
  const std::span<const Device> listed = plugin->List();
  Add(std::vector<Device>(listed.begin(), listed.end()));
  ranges_.back().plugin = std::move(plugin);
}

void DeviceTable::Add(std::vector<Device> devices) {
  DeviceRange& range = ranges_.emplace_back();
  range.resource = devices.front().resource;
  range.first = devices_.size();
  range.size = devices.size();
  for (Device& device : devices) {
    if (device.healthy) {
      healthy_.Add(IdAt<DeviceId>(devices_.size()));
      ++range.healthy;
    }
    if (device.numa_node >= 0) {
      range.has_numa_nodes = true;
      const auto place = std::ranges::lower_bound(numa_nodes_, device.numa_node);
      if (place == numa_nodes_.end() || *place != device.numa_node) numa_nodes_.insert(place, device.numa_node);
    }
    devices_.Add(std::move(device));
  }
}

void DeviceTable::MarkUnhealthy(DeviceId id) {
  devices_[id].healthy = false;
  healthy_.Remove(id);
  --std::ranges::find(ranges_, devices_[id].resource, &DeviceRange::resource)->healthy;
}

const DeviceRange* DeviceTable::Find(std::string_view resource) const {
  const auto range = std::ranges::find(ranges_, resource, &DeviceRange::resource);
  return range == ranges_.end() ? nullptr : &*range;
}

}  // namespace fakefleet

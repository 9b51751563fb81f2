#include "fake_devices/kubelet/device_table.h"

#include <algorithm>
#include <utility>

#include "models/kube/card_fit.h"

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

void DeviceTable::ManageCards(const std::vector<std::string>& cards) {
  if (cards.empty()) return;
  for (DeviceRange& range : ranges_) {
    if (range.resource != kIntelI915 && range.resource != kIntelXe) continue;
    range.by_managed_card.resize(cards.size());
    for (std::size_t position = 0; position < range.size; ++position) {
      const auto card = std::ranges::find(cards, devices_[range.Id(position)].card);
      if (card != cards.end())
        range.by_managed_card[static_cast<std::size_t>(card - cards.begin())].push_back(position);
    }
  }
}

const DeviceRange* DeviceTable::Find(std::string_view resource) const {
  const auto range = std::ranges::find(ranges_, resource, &DeviceRange::resource);
  return range == ranges_.end() ? nullptr : &*range;
}

}  // namespace fakefleet

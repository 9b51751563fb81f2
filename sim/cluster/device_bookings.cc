#include "sim/cluster/device_bookings.h"

#include <algorithm>

namespace fakefleet {

Amount DeviceBookings::Free(NodeId node, std::size_t device, ResourceId capacity) const {
  const Amount all = AmountIn(nodes_.KindOf(node).devices[device].capacity, capacity);
  if (Index(capacity) >= booked_.size() || Index(node) >= booked_[capacity].size()) return all;
  const std::vector<Amount>& booked = booked_[capacity][node];
  return device < booked.size() ? all - booked[device] : all;
}

std::optional<Allocation> DeviceBookings::Allocate(const Shape& shape, NodeId node, std::size_t start) const {
  const std::vector<NodeDevice>& devices = nodes_.KindOf(node).devices;
  Allocation allocation;
  const auto has_room = [&](std::size_t device, ResourceAmount need) {
    for (const AllocatedDevice earlier : allocation) {
      if (earlier.device == device) need.amount += AmountIn(shape.devices[earlier.request].each, need.resource);
    }
    return need.amount <= Free(node, device, need.resource);
  };
  for (std::uint32_t request = 0; request < shape.devices.size(); ++request) {
    const DeviceNeed& need = shape.devices[request];
    if (std::ranges::find(devices, need.driver, &NodeDevice::driver) == devices.end()) continue;
    std::int64_t missing = need.count;
    for (std::size_t tried = 0; tried < devices.size() && missing > 0; ++tried) {
      const std::size_t device = start + tried - (start + tried < devices.size() ? 0 : devices.size());
      if (devices[device].driver != need.driver || !devices[device].healthy) continue;
      if (!std::ranges::all_of(need.each, [&](ResourceAmount each) { return has_room(device, each); })) continue;
      allocation.push_back({request, static_cast<std::uint32_t>(device)});
      --missing;
    }
    if (missing > 0) return std::nullopt;
  }
  return allocation;
}

bool DeviceBookings::IsOverbooked(NodeId node) const {
  const std::vector<NodeDevice>& devices = nodes_.KindOf(node).devices;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    for (const ResourceAmount& capacity : devices[device].capacity) {
      if (Free(node, device, capacity.resource) < Amount{}) return true;
    }
  }
  return false;
}

AllocationId DeviceBookings::Intern(std::optional<Allocation> allocation) {
  if (!allocation || allocation->empty()) return kNo<AllocationId>;
  const auto [entry, is_new] = allocation_ids_.try_emplace(*std::move(allocation));
  if (is_new) entry->second = allocations_.Add(&entry->first);
  return entry->second;
}

void DeviceBookings::Account(const Shape& shape, NodeId node, AllocationId allocation, int change) {
  for (const auto [request, device] : (*this)[allocation]) {
    for (const auto [capacity, amount] : shape.devices[request].each) {
      std::vector<Amount>& booked = booked_.Reach(capacity).Reach(node);
      if (device >= booked.size()) booked.resize(std::max<std::size_t>(device + 1, nodes_.KindOf(node).devices.size()));
      booked[device] += amount * change;
    }
  }
}

}  // namespace fakefleet

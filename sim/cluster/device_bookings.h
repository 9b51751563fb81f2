#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/cluster/nodes.h"
#include "sim/cluster/shapes.h"

namespace fakefleet {

// One device that is given for one of a pod's requests, by their positions in Shape::devices and NodeKind::devices.
struct AllocatedDevice {
  std::uint32_t request = 0, device = 0;
  auto operator<=>(const AllocatedDevice&) const = default;
};
using Allocation = std::vector<AllocatedDevice>;
enum class AllocationId : std::uint32_t {};

// What is booked of each capacity of each device. A node on which no device was ever booked takes no memory.
class DeviceBookings {
 public:
  // The nodes must outlive it.
  explicit DeviceBookings(const Nodes& nodes) : nodes_(nodes) {}

  // Each request takes the first healthy devices with room, counting from the one at `start`, and no choice is taken
  // back. A request for a driver that the node lacks gets none: there the node's totals alone decide.
  [[nodiscard]] std::optional<Allocation> Allocate(const Shape& shape, NodeId node, std::size_t start = 0) const;
  [[nodiscard]] bool HasRoom(const Shape& shape, NodeId node) const {
    return shape.devices.empty() || Allocate(shape, node);
  }
  // Whatever the device's health.
  [[nodiscard]] Amount Free(NodeId node, std::size_t device, ResourceId capacity) const;
  [[nodiscard]] bool IsOverbooked(NodeId node) const;

  // kNo stands for an empty one, and for none.
  AllocationId Intern(std::optional<Allocation> allocation);
  [[nodiscard]] std::span<const AllocatedDevice> operator[](AllocationId id) const {
    return id == kNo<AllocationId> ? std::span<const AllocatedDevice>{} : *allocations_[id];
  }

 private:
  friend class Cluster;

  // `change` is +1 or -1.
  void Account(const Shape& shape, NodeId node, AllocationId allocation, int change);

  const Nodes& nodes_;
  IdVector<ResourceId, IdVector<NodeId, std::vector<Amount>>> booked_;  // By capacity, node and device.
  std::map<Allocation, AllocationId> allocation_ids_;
  IdVector<AllocationId, const Allocation*> allocations_;
};

}  // namespace fakefleet

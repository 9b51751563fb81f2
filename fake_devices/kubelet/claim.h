#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fake_devices/kubelet/device_table.h"
#include "fake_devices/kubelet/topology_manager.h"
#include "models/kube/pod.h"

namespace fakefleet {

// What one pod takes of one resource, container by container, while it is being admitted.
class Claim {
 public:
  using Positions = DevicePlugin::Positions;

  // All three must outlive it.
  Claim(const DeviceTable& table, const DeviceRange& range, const DeviceBits& in_use)
      : table_(table), range_(range), in_use_(in_use) {}

  // Sets aside for the pod those of the devices that are of this resource. Call it before Take.
  void Pin(std::span<const DeviceId> devices);
  // Gives a container its devices, from the NUMA nodes of `mask` first, or else says why it cannot.
  [[nodiscard]] std::optional<std::string> Take(ContainerKind kind, std::size_t count, NumaMask mask);
  // Brings the pod's devices up to `count` as far as any are left, unhealthy ones last.
  void TakeWhatIsLeft(std::size_t count);

  // Nothing if the resource accepts any NUMA node. Requires at most kMostNumaNodes in the table.
  [[nodiscard]] std::optional<NumaDemand> Demand(std::size_t count) const;
  [[nodiscard]] const DeviceRange& range() const { return range_; }
  // In ascending order.
  [[nodiscard]] const Positions& held() const { return held_; }

 private:
  // The first `most` healthy devices that neither this pod nor another holds.
  [[nodiscard]] Positions Free(std::size_t most) const;
  [[nodiscard]] std::optional<std::size_t> NumaIndex(std::size_t position) const;
  [[nodiscard]] Positions Choose(Positions free, Positions chosen, std::size_t count, NumaMask mask) const;
  [[nodiscard]] bool IsTaken(std::size_t position) const;

  const DeviceTable& table_;
  const DeviceRange& range_;
  const DeviceBits& in_use_;
  Positions held_, reusable_;
  bool is_pinned_ = false;
};

}  // namespace fakefleet

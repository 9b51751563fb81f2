#pragma once

#include <vector>

#include "fake_devices/device.h"
#include "models/kube/node.h"
#include "models/kube/pod.h"
#include "models/scenario/node_group.h"

namespace fakefleet {

// The part of a pod that the kubelet's choice of devices depends on. Equal requests get equal answers.
struct DeviceRequest {
  Resources amounts;
  auto operator<=>(const DeviceRequest&) const = default;
};

DeviceRequest DeviceRequestOf(const PodTemplate& pod);

// A node's hardware and what it offers to the scheduler. It is immutable, so a pool shares one.
class Machine {
 public:
  explicit Machine(const NodeGroup& group);

  [[nodiscard]] const NodeTemplate& node() const { return node_; }
  [[nodiscard]] const IdVector<DeviceId, Device>& devices() const { return devices_; }
  [[nodiscard]] GpuShare gpus() const { return gpus_; }

  // The devices that the pod gets, in id order. One that overfills the node gets those that are left.
  [[nodiscard]] std::vector<DeviceId> Admit(const DeviceRequest& request, const DeviceBits& in_use) const;

 private:
  NodeTemplate node_;
  IdVector<DeviceId, Device> devices_;
  GpuShare gpus_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "fake_devices/device.h"
#include "sim/run/catalog.h"
#include "sim/run/journal.h"

namespace fakefleet {

// Which devices are in use on every node. The machines decide; this remembers.
class Kubelets {
 public:
  // All must outlive it.
  Kubelets(const Nodes& nodes, const Catalog& catalog, Journal& journal);

  // Gives the pod its devices; kNo if it needs none.
  DeviceSetId Admit(NodeId node, DeviceRequestId request);
  void Release(NodeId node, DeviceSetId devices);

  [[nodiscard]] GpuShare GpusIn(DeviceSetId devices) const {
    return devices == kNo<DeviceSetId> ? GpuShare{} : sets_[devices].gpus;
  }

 private:
  struct DeviceSet {
    std::vector<DeviceId> devices;
    GpuShare gpus;
  };
  struct Question {
    NodeKindId kind = kNo<NodeKindId>;
    DeviceRequestId request{};
    std::uint64_t in_use = 0;
    bool operator==(const Question&) const = default;
  };

  DeviceSetId Ask(NodeId node, DeviceRequestId request);

  const Nodes& nodes_;
  const Catalog& catalog_;
  Journal& journal_;
  IdVector<NodeId, DeviceBits> in_use_;
  IdVector<DeviceSetId, DeviceSet> sets_;
  std::map<std::string, DeviceSetId> set_ids_;
  // Like nodes in like states give like answers. A slot holds the last question that hashed to it.
  std::vector<std::pair<Question, DeviceSetId>> answers_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/device.h"
#include "models/hardware/nvidia.h"
#include "models/kube/node.h"

// A Node object, like a pool's `resources`, has only counts. These are the devices and cards that they evidently
// stand for.
namespace fakefleet {

// An extended resource in a node's status.
struct StatedCount {
  std::string_view resource;
  std::int64_t capacity = 0, allocatable = 0;
};

struct InferredDevices {
  std::vector<std::vector<Device>> by_resource;  // None is empty.
  std::int64_t cards = 0;
  std::optional<NvidiaGpus> nvidia;  // Its product and driver are empty unless labels give them.
  std::vector<std::string> managed_cards;
};

// Cards without a name of their own are numbered from `first_card`.
InferredDevices InferDevices(const NodeTemplate& node, std::int64_t first_card);

// nvidia.com/gpu or nvidia.com/mig-*, with or without .shared.
bool IsNvidiaGpuResource(std::string_view resource);

}  // namespace fakefleet

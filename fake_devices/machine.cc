#include "fake_devices/machine.h"

#include <fmt/format.h>

namespace fakefleet {
namespace {

// A larger count is an amount, such as bytes of memory, rather than a number of things.
constexpr Amount kMostDevices{4096};

}  // namespace

DeviceRequest DeviceRequestOf(const PodTemplate& pod) {
  DeviceRequest request{TotalRequests(pod)};
  std::erase_if(request.amounts, [](const auto& entry) { return !IsExtendedResource(entry.first); });
  return request;
}

Machine::Machine(const NodeGroup& group) : node_(group.node) {
  if (group.nvidia) {
    const std::string resource(kNvidiaGpu);
    node_.capacity[resource] = node_.allocatable[resource] = Amount{group.nvidia->count};
    node_.labels.try_emplace("nvidia.com/gpu.product", group.nvidia->product);
    node_.labels.try_emplace("nvidia.com/gpu.count", fmt::to_string(group.nvidia->count));
  }
  for (const auto& [resource, amount] : node_.allocatable) {
    if (!IsExtendedResource(resource) || amount > kMostDevices) continue;
    for (std::int64_t number = 0; number < amount.value; ++number) {
      if (resource == kNvidiaGpu) {
        const std::string card = fmt::format("GPU-{}", number);
        devices_.Add({.resource = resource, .name = card, .card = card, .share = kWholeCard});
        gpus_ += kWholeCard;
      } else {
        devices_.Add({.resource = resource, .name = fmt::to_string(number)});
      }
    }
  }
}

std::vector<DeviceId> Machine::Admit(const DeviceRequest& request, const DeviceBits& in_use) const {
  Resources missing = request.amounts;
  std::vector<DeviceId> chosen;
  for (const DeviceId id : IdsBelow<DeviceId>(devices_.size())) {
    const auto wanted = missing.find(devices_[id].resource);
    if (in_use.Has(id) || wanted == missing.end() || wanted->second == Amount{}) continue;
    wanted->second -= Amount{1};
    chosen.push_back(id);
  }
  return chosen;
}

}  // namespace fakefleet

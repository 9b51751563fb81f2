#include "fake_devices/plugin.h"

#include <algorithm>

namespace fakefleet {
namespace {

class ListedDevices : public DevicePlugin {
 public:
  explicit ListedDevices(std::vector<Device> devices) : devices_(std::move(devices)) {}
  [[nodiscard]] std::span<const Device> List() const override { return devices_; }

 private:
  std::vector<Device> devices_;
};

}  // namespace

DevicePlugin::Positions DevicePlugin::Prefer(const Positions& available, const Positions& required,
                                             std::size_t count) const {
  Positions chosen = required;
  for (const std::size_t position : available) {
    if (chosen.size() < count && !std::ranges::binary_search(required, position)) chosen.push_back(position);
  }
  return chosen;
}

std::unique_ptr<const DevicePlugin> PlainPlugin(std::vector<Device> devices) {
  return std::make_unique<ListedDevices>(std::move(devices));
}

}  // namespace fakefleet

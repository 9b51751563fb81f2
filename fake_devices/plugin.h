#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fake_devices/device.h"
#include "models/kube/labels.h"
#include "models/kube/resources.h"

namespace fakefleet {

// The plugin of one resource. It reports and advises; the kubelet records who holds what. It is immutable, and names
// devices by their positions in its list.
class DevicePlugin {
 public:
  using Positions = std::vector<std::size_t>;

  virtual ~DevicePlugin() = default;
  // Every device, unhealthy ones included.
  [[nodiscard]] virtual std::span<const Device> List() const = 0;
  // The `count` of `available` that it would like to give, `required` among them. Both are sorted, `required` is part
  // of `available`, and count <= available.size(). By default, the first ones.
  [[nodiscard]] virtual Positions Prefer(const Positions& available, const Positions& required,
                                         std::size_t count) const;
  // The plugin's error, if it refuses to hand these to one container.
  [[nodiscard]] virtual std::optional<std::string> Allocate(const Positions& /*devices*/) const { return std::nullopt; }
};

// A plugin with no preferences and no objections.
std::unique_ptr<const DevicePlugin> PlainPlugin(std::vector<Device> devices);

// What one vendor's software adds to a node.
struct Offer {
  std::vector<std::unique_ptr<const DevicePlugin>> plugins;
  Resources amounts;  // Extended resources that have no devices behind them.
  Labels labels;
  GpuShare gpus;                           // The physical cards, whether or not any plugin lists them.
  std::vector<std::string> managed_cards;  // As in Machine.
  // "COMPONENT: its own message; what to do", for each component that is misconfigured.
  std::vector<std::string> complaints;
};

}  // namespace fakefleet

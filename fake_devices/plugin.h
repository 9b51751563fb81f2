#pragma once

#include <algorithm>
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

  explicit DevicePlugin(std::vector<Device> devices) : devices_(std::move(devices)) {}
  virtual ~DevicePlugin() = default;
  // Every device, unhealthy ones included.
  [[nodiscard]] std::span<const Device> List() const { return devices_; }
  // The `count` of `available` that it would like to give, `required` among them. Both are sorted, `required` is part
  // of `available`, and count <= available.size(). By default, the first ones.
  [[nodiscard]] virtual Positions Prefer(const Positions& available, const Positions& required,
                                         std::size_t count) const {
    return FillUp(required, available, count);
  }
  // The plugin's error, if it refuses to hand these to one container.
  [[nodiscard]] virtual std::optional<std::string> Allocate(const Positions& /*devices*/) const { return std::nullopt; }

 protected:
  // Appends others of `candidates` until there are `count`.
  static Positions FillUp(const Positions& chosen, const Positions& candidates, std::size_t count) {
    Positions filled = chosen;
    for (auto next = candidates.begin(); next != candidates.end() && filled.size() < count; ++next) {
      if (std::ranges::find(chosen, *next) == chosen.end()) filled.push_back(*next);
    }
    return filled;
  }

 private:
  std::vector<Device> devices_;
};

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

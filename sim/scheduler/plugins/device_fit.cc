#include <fmt/format.h>

#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kCardsDoNotFit{"Not enough GPU-resources for deployment", FilterReason::Cause::kCrowding};

// Where cards are booked one by one, the node's totals may suffice while no card has room. In a real cluster the
// scheduler that shares the cards makes this check.
class DeviceFit : public ShapePlugin {
 public:
  DeviceFit(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_ = {.filters = !shape.devices.empty(), .waits_for_pods = false};
  }

  Verdict Filter(NodeAs node) const override {
    return cluster_.devices().HasRoom(shape_, node.node) ? Verdict::kFeasible : kCardsDoNotFit;
  }

  std::vector<std::string> Explain(const Rejection& /*rejection*/) const override {
    std::vector<std::string> parts;
    const ResourceTable& resources = cluster_.resources();
    for (const DeviceNeed& need : shape_.devices) {
      std::vector<std::string> amounts;
      for (const auto [capacity, amount] : need.each) {
        const std::string& name = resources.Name(capacity);
        amounts.push_back(fmt::format("{} {}", resources.Format(capacity, amount), name.substr(name.find('/') + 1)));
      }
      parts.push_back(fmt::format("needs {} free on {}", fmt::join(amounts, ", "),
                                  need.count == 1 ? "one card" : fmt::format("each of {} cards", need.count)));
    }
    parts.emplace_back("the node has enough only in total");
    return parts;
  }
};

}  // namespace

const PluginSpec kDeviceFit{
    .name = "DeviceFit", .reads = Reads::kNodePods, .compare = CompareBy<>, .prepare = Prepare<DeviceFit>};

}  // namespace fakefleet

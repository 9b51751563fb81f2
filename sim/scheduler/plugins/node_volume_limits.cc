#include <fmt/format.h>

#include "sim/scheduler/plugins/registry.h"
#include "sim/scheduler/plugins/volume_plugin.h"

namespace fakefleet {
namespace {

constexpr FilterReason kTooManyVolumes{"node(s) exceed max volume count", FilterReason::Cause::kCrowding};

// A CSINode says how many volumes of each driver its node can attach.
class NodeVolumeLimits : public VolumePlugin {
 public:
  NodeVolumeLimits(const Shape& shape, PluginHandle& handle)
      : VolumePlugin(shape, handle, &VolumeClaim::counts_against_limit) {}

  Verdict Filter(NodeAs node) const override { return ExcessOn(node.node) ? kTooManyVolumes : Verdict::kFeasible; }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    const std::optional<Excess> excess = ExcessOn(rejection.node);
    if (!excess) return {};  // Only with its nominees.
    return {fmt::format("{} would be volume {} of {} on the node, whose CSINode allows {}", Describe(*excess->claim),
                        excess->count, excess->claim->driver->first, excess->limit)};
  }

 private:
  struct Excess {
    const VolumeClaim* claim;
    std::int64_t count, limit;
  };

  [[nodiscard]] std::optional<Excess> ExcessOn(NodeId node) const {
    std::vector<ClaimId> attached;
    const auto attach = [&](ClaimId id) {
      const bool is_new = claim(id).is_stand_in || std::ranges::find(attached, id) == attached.end();
      if (is_new) attached.push_back(id);
      return is_new;
    };
    cluster_.ForEachPodOn(node, [&](PodId pod) { std::ranges::for_each(volumes().ClaimsOf(pod), attach); });
    const std::string name = cluster_.nodes().Name(node);
    for (const ClaimId id : claims_) {
      const auto* const driver = claim(id).driver;
      const auto limit = driver->second.most_volumes.find(name);
      if (limit == driver->second.most_volumes.end() || !attach(id)) continue;
      const auto count = std::ranges::count(attached, driver, [this](ClaimId each) { return claim(each).driver; });
      if (count > limit->second) return Excess{&claim(id), count, limit->second};
    }
    return std::nullopt;
  }
};

}  // namespace

const PluginSpec kNodeVolumeLimits{.name = Name(Plugin::kNodeVolumeLimits),
                                   .id = Plugin::kNodeVolumeLimits,
                                   .reads = Reads::kNodePods,
                                   .compare = CompareBy<>,
                                   .prepare = Prepare<NodeVolumeLimits>};

}  // namespace fakefleet

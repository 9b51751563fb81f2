#include <fmt/format.h>

#include "sim/scheduler/plugins/registry.h"
#include "sim/scheduler/plugins/volume_plugin.h"

namespace fakefleet {
namespace {

constexpr FilterReason kOtherZone{"node(s) had no available volume zone", FilterReason::Cause::kUnresolvable};

bool HasZones(const VolumeClaim& claim) { return claim.volume != nullptr && !claim.volume->zones.empty(); }

// Older volumes say where they are by labels, in which "a__b" is a list.
class VolumeZone : public VolumePlugin {
 public:
  VolumeZone(const Shape& shape, PluginHandle& handle)
      : VolumePlugin(shape, handle, [](const VolumeClaim& each) { return HasZones(each) || each.is_open(); }) {
    if (FindClaim(&VolumeClaim::is_open) == nullptr) traits_.reads = Reads::kNodePods;
  }

  Verdict Filter(NodeAs node) const override {
    const auto is_elsewhere = [&](const VolumeClaim& each) { return UnmetLabel(each, node) != nullptr; };
    return FindClaim(is_elsewhere) != nullptr ? kOtherZone : Verdict::kFeasible;
  }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    std::vector<std::string> parts;
    for (const ClaimId id : claims_) {
      const auto* const label = UnmetLabel(claim(id), AsItIs(cluster_.nodes(), rejection.node));
      if (label == nullptr) continue;
      parts.push_back(fmt::format("{} is bound to the volume {}, which is labelled {}={}", Describe(claim(id)),
                                  claim(id).volume->name, label->first, label->second));
    }
    return parts;
  }

 private:
  [[nodiscard]] const Labels::value_type* UnmetLabel(const VolumeClaim& claim, NodeAs node) const {
    const Nodes& nodes = cluster_.nodes();
    const auto has = [&](std::string_view key) { return nodes.Label(node, key).has_value(); };
    if (!HasZones(claim) || std::ranges::none_of(kZoneLabels, has)) return nullptr;
    for (const auto& label : claim.volume->zones) {
      const auto position = static_cast<std::size_t>(std::ranges::find(kZoneLabels, label.first) - kZoneLabels.begin());
      const auto own = nodes.Label(node, has(label.first) ? kZoneLabels.at(position) : kZoneLabels.at(position % 2));
      if (!own || ("__" + label.second + "__").find("__" + *own + "__") == std::string::npos) return &label;
    }
    return nullptr;
  }
};

}  // namespace

const PluginSpec kVolumeZone{.name = Name(Plugin::kVolumeZone),
                             .id = Plugin::kVolumeZone,
                             .reads = Reads::kCluster,
                             .compare = CompareBy<>,
                             .prepare = Prepare<VolumeZone>};

}  // namespace fakefleet

#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/scheduler/plugins/plugin.h"

namespace fakefleet {

// Each is defined in the file of its name.
extern const PluginSpec kNodeUnschedulable, kTaintToleration, kNodeAffinity, kWholeCards, kNodePorts, kNodeResourcesFit,
    kVolumeRestrictions, kNodeVolumeLimits, kVolumeBinding, kVolumeZone, kPodTopologySpread, kInterPodAffinity,
    kDeviceFit, kNodeResourcesBalancedAllocation, kImageLocality;

// In the order in which they filter.
inline constexpr std::array kInTreePlugins{
    &kNodeUnschedulable,  &kTaintToleration,
    &kNodeAffinity,       &kWholeCards,
    &kNodePorts,          &kNodeResourcesFit,
    &kVolumeRestrictions, &kNodeVolumeLimits,
    &kVolumeBinding,      &kVolumeZone,
    &kPodTopologySpread,  &kInterPodAffinity,
    &kDeviceFit,          &kNodeResourcesBalancedAllocation,
    &kImageLocality,
};

// The plugins of one run: those above, and then the caller's own.
class PluginRegistry {
 public:
  explicit PluginRegistry(std::span<const PluginSpec* const> own = {})
      : specs_(kInTreePlugins.begin(), kInTreePlugins.end()) {
    specs_.insert(specs_.end(), own.begin(), own.end());
    std::ranges::copy_if(specs_, std::back_inserter(repeated_),
                         [](const PluginSpec* spec) { return spec->admit != nullptr; });
    std::ranges::stable_sort(repeated_, {}, &PluginSpec::admit_order);
  }

  [[nodiscard]] const std::vector<const PluginSpec*>& specs() const { return specs_; }
  [[nodiscard]] const std::vector<const PluginSpec*>& repeated_by_kubelet() const { return repeated_; }

  // For the Cluster.
  [[nodiscard]] ShapeKeys Keys() const {
    ShapeKeys keys;
    for (const PluginSpec* spec : specs_) {
      (spec->reads < Reads::kNodePods ? keys.of_node_rules : keys.others).push_back(&spec->compare);
    }
    return keys;
  }

 private:
  std::vector<const PluginSpec*> specs_, repeated_;
};

// The pod's own, or else the profile's defaults for a pod that has siblings.
std::vector<SpreadConstraint> SpreadConstraintsOf(const Shape& shape);

}  // namespace fakefleet

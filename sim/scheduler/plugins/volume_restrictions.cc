#include <fmt/format.h>

#include "sim/scheduler/plugins/registry.h"
#include "sim/scheduler/plugins/volume_plugin.h"

namespace fakefleet {
namespace {

constexpr FilterReason kClaimInUse{
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
    FilterReason::Cause::kConflict};

bool IsInUse(const VolumeClaim& claim) { return claim.booked_pods > 0; }

// A ReadWriteOncePod claim serves one pod in the whole cluster.
class VolumeRestrictions : public VolumePlugin {
 public:
  VolumeRestrictions(const Shape& shape, PluginHandle& handle)
      : VolumePlugin(shape, handle, &VolumeClaim::is_for_one_pod) {
    traits_.keeps_apart = true;
  }

  Verdict Filter(NodeAs /*node*/) const override {
    return FindClaim(IsInUse) != nullptr ? kClaimInUse : Verdict::kFeasible;
  }

  std::vector<std::string> Explain(const Rejection& /*rejection*/) const override {
    const VolumeClaim* const taken = FindClaim(IsInUse);
    if (taken == nullptr) return {};  // Only a nominee has it.
    return {fmt::format("{} is ReadWriteOncePod, and another pod uses it", Describe(*taken))};
  }
};

}  // namespace

const PluginSpec kVolumeRestrictions{.name = Name(Plugin::kVolumeRestrictions),
                                     .id = Plugin::kVolumeRestrictions,
                                     .reads = Reads::kCluster,
                                     .compare = CompareBy<>,
                                     .prepare = Prepare<VolumeRestrictions>};

}  // namespace fakefleet

#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "sim/cluster/volumes.h"
#include "sim/scheduler/plugins/plugin.h"

namespace fakefleet {

// What the four volume plugins share. Each filters only the shapes with a claim that concerns it.
class VolumePlugin : public ShapePlugin {
 protected:
  template <typename Concerns>
  VolumePlugin(const Shape& shape, PluginHandle& handle, Concerns concerns) : ShapePlugin(shape, handle) {
    for (const ClaimId id : shape.claims) {
      if (std::invoke(concerns, claim(id))) claims_.push_back(id);
    }
    traits_ = {.filters = !claims_.empty(), .waits_for_pods = false};
  }

  [[nodiscard]] const Volumes& volumes() const { return *cluster_.volumes(); }
  [[nodiscard]] const VolumeClaim& claim(ClaimId id) const { return volumes()[id]; }
  template <typename Test>
  [[nodiscard]] const VolumeClaim* FindClaim(Test test) const {
    const auto found = std::ranges::find_if(claims_, [&](ClaimId id) { return std::invoke(test, claim(id)); });
    return found == claims_.end() ? nullptr : &claim(*found);
  }

  [[nodiscard]] static std::string Describe(const VolumeClaim& claim) {
    return (claim.is_stand_in ? "the claim of its volume " : "the claim ") + claim.name;
  }

  std::vector<ClaimId> claims_;
};

}  // namespace fakefleet

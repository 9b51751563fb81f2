#include "sim/policy/policy.h"

#include <algorithm>

namespace fakefleet {

std::size_t Placement::PlaceAll(std::span<const PodId> pods, Trial& trial) {
  std::size_t placed = 0;
  std::vector<ShapeId> failed;
  for (const PodId pod : pods) {
    const ShapeId shape = trial.cluster().pods()[pod].shape;
    if (std::ranges::find(failed, shape) != failed.end()) continue;
    if (const std::optional<Spot> spot = Choose(pod)) {
      trial.Place(pod, spot->node, spot->allocation);
      ++placed;
    } else {
      failed.push_back(shape);
    }
  }
  return placed;
}

}  // namespace fakefleet

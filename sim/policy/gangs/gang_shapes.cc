#include "sim/policy/gangs/gang_shapes.h"

namespace fakefleet {

GangShapeId GangShapes::Intern(std::span<const PodId> waiting, std::uint32_t needed, std::uint32_t minimum) {
  const Pod& first = pods_[waiting.front()];
  if (waiting.size() > 1 || minimum != 1 || first.only_node != kNo<NodeId>) return LookUp(waiting, needed, minimum);
  std::optional<GangShapeId>& known = of_lone_pod_.Reach(first.shape);
  if (!known) known = LookUp(waiting, needed, minimum);
  return *known;
}

GangShapeId GangShapes::LookUp(std::span<const PodId> waiting, std::uint32_t needed, std::uint32_t minimum) {
  std::vector<GangShape::Part>& parts = sought_.parts;
  parts.clear();
  for (const PodId id : waiting) {
    const Pod& pod = pods_[id];
    if (parts.empty() || parts.back().shape != pod.shape || parts.back().only_node != pod.only_node) {
      parts.push_back({.shape = pod.shape, .only_node = pod.only_node});
    }
    ++parts.back().pods;
  }
  sought_.needed = needed;
  sought_.minimum = minimum;
  const auto [entry, is_new] = ids_.try_emplace(sought_);
  if (is_new) entry->second = shapes_.Add(&entry->first);
  return entry->second;
}

}  // namespace fakefleet

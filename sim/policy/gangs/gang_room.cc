#include "sim/policy/gangs/gang_room.h"

#include <algorithm>
#include <map>

namespace fakefleet {

GangRoom::GangRoom(const PolicyContext& context, const GangTable& gangs)
    : cluster_(context.cluster),
      framework_(context.framework),
      slots_(context.slots),
      gangs_(gangs),
      watch_(context.cluster.nodes(), [this](const NodeChange&) { ++node_changes_; }) {}

bool GangRoom::WaitsForPods(GangShapeId shape) {
  return std::ranges::any_of(
      gangs_[shape].parts, [this](const GangShape::Part& part) { return framework_.For(part.shape).waits_for_pods(); });
}

void GangRoom::NoteFailure(GangShapeId shape) {
  Knowledge& known = shapes_.Reach(shape);
  known.waits_for_pods = WaitsForPods(shape);
  known.failed_at = frees_ + (known.waits_for_pods ? bookings_ : 0);
  has_waiters_for_pods_ |= known.waits_for_pods;
}

const std::vector<GangRoom::Size>& GangRoom::SizesOf(GangShapeId shape) {
  std::vector<Size>& sizes = shapes_.Reach(shape).sizes;
  if (!sizes.empty()) return sizes;
  for (const GangShape::Part& part : gangs_[shape].parts) {
    const SlotSizeId id = slots_.SizeOf(part.shape);
    if (const auto same = std::ranges::find(sizes, id, &Size::id); same != sizes.end()) {
      same->pods += part.pods;
      same->is_one_shape = false;
    } else {
      sizes.push_back({.id = id, .example = part.shape, .pods = part.pods});
    }
  }
  return sizes;
}

std::uint32_t GangRoom::MostPlaceable(GangShapeId shape) {
  std::int64_t most = 0;
  for (const Size& size : SizesOf(shape)) most += std::min(size.pods, slots_.Total(size.id));
  return static_cast<std::uint32_t>(most);
}

// In floating point, since the bytes of a whole cluster may overflow an integer.
bool GangRoom::ExceedsTotals(const GangShape& shape) const {
  std::uint32_t pods = 0;
  std::map<ResourceId, double> lacking;
  for (const GangShape::Part& part : shape.parts) {
    pods += part.pods;
    for (const auto [resource, amount] : cluster_.shapes()[part.shape].required) {
      lacking[resource] += static_cast<double>(amount.value) * part.pods;
    }
  }
  if (shape.needed < pods) return false;
  for (auto& [resource, amount] : lacking) {
    for (const NodeId node : cluster_.nodes().ids()) {
      amount -= static_cast<double>(cluster_.nodes().KindOf(node).Allocatable(resource).value);
    }
    if (amount > 0) return true;
  }
  return false;
}

bool GangRoom::NeverFits(GangShapeId shape) {
  Knowledge& known = shapes_.Reach(shape);
  if (std::exchange(known.checked_at, node_changes_) == node_changes_) return known.never_fits;
  std::int64_t most = 0;
  for (const Size& size : SizesOf(shape)) {
    const Slots::Capacity capacity = slots_.WhenEmpty(size.example);
    const bool keeps_apart = size.is_one_shape && framework_.For(size.example).keeps_apart();
    most += std::min(size.pods, keeps_apart ? capacity.nodes : capacity.slots);
  }
  known.never_fits = most < gangs_[shape].needed || (known.sizes.size() > 1 && ExceedsTotals(gangs_[shape]));
  return known.never_fits;
}

}  // namespace fakefleet

#include "sim/policy/disciplines/orders/shortfalls.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

constexpr std::size_t kMostFreedNodesKept = 1 << 16;

}  // namespace

Shortfalls::Shortfalls(const PolicyContext& context, const GangTable& gangs, GivesWay gives_way)
    : slots_(context.slots), gangs_(gangs), gives_way_(std::move(gives_way)) {}

void Shortfalls::NoteFailure(GangId id) {
  const GangShape& shape = gangs_[gangs_[id].shape];
  const std::int64_t optional_pods = std::ssize(gangs_[id].waiting) - shape.needed;
  Shortfall& shortfall = shortfalls_.Reach(gangs_[id].shape) = {.gang = id, .freed_seen = freed_.size()};
  for (const GangShape::Part& part : shape.parts) {
    const std::int64_t lacking = part.pods - optional_pods - slots_.Total(slots_.SizeOf(part.shape));
    if (lacking <= 0) continue;
    shortfall.scarce = part.shape;
    shortfall.pods = lacking;
    return;
  }
}

void Shortfalls::NoteFreed(NodeId node) {
  if (freed_.size() == kMostFreedNodesKept) {
    freed_.clear();
    shortfalls_ = {};
  }
  freed_.push_back(node);
}

void Shortfalls::Forget(GangId id) {
  Shortfall& shortfall = shortfalls_.Reach(gangs_[id].shape);
  if (shortfall.gang == id) shortfall.gang = kNo<GangId>;
}

bool Shortfalls::IsStillShort(GangId id) {
  Shortfall& shortfall = shortfalls_.Reach(gangs_[id].shape);
  if (shortfall.gang != id) return false;
  while (shortfall.pods > 0 && shortfall.freed_seen < freed_.size()) {
    shortfall.pods -= SlotsOn(freed_[shortfall.freed_seen++], shortfall);
  }
  return shortfall.pods > 0;
}

// An upper bound, since it looks at amounts alone.
std::int64_t Shortfalls::SlotsOn(NodeId node, const Shortfall& shortfall) {
  if (shortfall.scarce == kNo<ShapeId>) return shortfall.pods;
  return slots_.Without(
      shortfall.scarce, node, [&](PodId pod) { return gives_way_(pod, shortfall.gang); }, shortfall.pods);
}

}  // namespace fakefleet

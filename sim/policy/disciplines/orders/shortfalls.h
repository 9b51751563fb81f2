#pragma once

#include <cstdint>
#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// Remembers by how many pods a gang failed to fit even with all the gangs behind it gone. To find that out again would
// cost a step for each of those, so it is tried again only once the nodes freed since could make up the number.
class Shortfalls {
 public:
  // Both must outlive it.
  Shortfalls(Slots& slots, const GangTable& gangs) : slots_(slots), gangs_(gangs) {}

  // Call it while the gangs behind are booked out.
  void NoteFailure(GangId id) {
    const GangShape& shape = gangs_[gangs_[id].shape];
    const std::int64_t optional_pods = std::ssize(gangs_[id].waiting) - shape.needed;
    Of(id) = {.gang = id, .freed_seen = freed_.size()};
    for (const GangShape::Part& part : shape.parts) {
      const std::int64_t lacking = part.pods - optional_pods - slots_.Total(slots_.SizeOf(part.shape));
      if (lacking <= 0) continue;
      Of(id).scarce = part.shape;
      Of(id).pods = lacking;
      return;
    }
  }
  // The node has more room, or one of its pods has moved back in the order.
  void NoteFreed(NodeId node) {
    constexpr std::size_t kMostKept = 1 << 16;
    if (freed_.size() == kMostKept) {
      freed_.clear();
      shortfalls_ = {};
    }
    freed_.push_back(node);
  }
  // The gang's shape or rank is about to change.
  void Forget(GangId id) {
    if (Of(id).gang == id) Of(id).gang = kNo<GangId>;
  }

  // `bool gives_way(PodId)` says whether this gang could displace a booked pod.
  template <typename GivesWay>
  bool IsStillShort(GangId id, GivesWay gives_way) {
    auto& [gang, scarce, pods, freed_seen] = Of(id);
    while (gang == id && pods > 0 && freed_seen < freed_.size()) {
      pods -= scarce == kNo<ShapeId> ? pods : slots_.Without(scarce, freed_[freed_seen++], gives_way, pods);
    }
    return gang == id && pods > 0;
  }

 private:
  struct Shortfall {
    GangId gang = kNo<GangId>;
    ShapeId scarce = kNo<ShapeId>;  // kNo if a filter was in the way, and then any freed node may help.
    std::int64_t pods = 1;
    std::size_t freed_seen = 0;
  };

  Shortfall& Of(GangId id) { return shortfalls_.Reach(gangs_[id].shape); }

  Slots& slots_;
  const GangTable& gangs_;
  IdVector<GangShapeId, Shortfall> shortfalls_;
  std::vector<NodeId> freed_;
};

}  // namespace fakefleet

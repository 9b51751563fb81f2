#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// Remembers by how many pods a gang failed to fit even with all the gangs behind it gone. To find that out again would
// cost a step for each of those, so it is tried again only once the nodes freed since could make up the number.
class Shortfalls {
 public:
  // Whether a booked pod would give way to a waiting gang.
  using GivesWay = std::function<bool(PodId, GangId)>;

  // The table must outlive it.
  Shortfalls(const PolicyContext& context, const GangTable& gangs, GivesWay gives_way);

  // Call it while the gangs behind are booked out.
  void NoteFailure(GangId id);
  // The node has more room, or one of its pods has moved back in the order.
  void NoteFreed(NodeId node);
  // The gang's shape or rank is about to change.
  void Forget(GangId id);

  bool IsStillShort(GangId id);

 private:
  struct Shortfall {
    GangId gang = kNo<GangId>;
    ShapeId scarce = kNo<ShapeId>;  // kNo if a filter was in the way, and then any freed node may help.
    std::int64_t pods = 1;
    std::size_t freed_seen = 0;
  };

  [[nodiscard]] std::int64_t SlotsOn(NodeId node, const Shortfall& shortfall);

  Slots& slots_;
  const GangTable& gangs_;
  GivesWay gives_way_;
  IdVector<GangShapeId, Shortfall> shortfalls_;
  std::vector<NodeId> freed_;
};

}  // namespace fakefleet

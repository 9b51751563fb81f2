#pragma once

#include <cstdint>
#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// What can be told of a gang's chances without placing it.
class GangRoom {
 public:
  // The table must outlive it.
  GangRoom(const PolicyContext& context, const GangTable& gangs);

  // An upper bound on how many of the pods could be placed now. It sees trials, and does not scan the nodes.
  std::uint32_t MostPlaceable(GangShapeId shape);
  bool CannotFit(GangShapeId shape) { return MostPlaceable(shape) < gangs_[shape].needed; }
  // Whether it is sure not to fit the nodes as they are now, even if they were empty. Such a gang must block nobody.
  bool NeverFits(GangShapeId shape);
  // The same for one of its pods.
  bool NeverFits(ShapeId shape) { return slots_.WhenEmpty(shape).slots == 0; }
  // Whether booking some other pod might let it in.
  bool WaitsForPods(GangShapeId shape);

  // Whether a gang of this shape has failed, and nothing has happened since that could help.
  bool IsBlocked(GangShapeId shape) {
    const Knowledge& known = shapes_.Reach(shape);
    return known.failed_at == frees_ + (known.waits_for_pods ? bookings_ : 0);
  }
  bool FailedLastTime(GangShapeId shape) { return shapes_.Reach(shape).failed_at != 0; }
  // Of the cluster as it really is, not within a trial.
  void NoteFailure(GangShapeId shape);
  void NoteSuccess(GangShapeId shape) { shapes_.Reach(shape).failed_at = 0; }

  void OnNodeFreed() { ++frees_; }
  // Returns whether that may have let a blocked gang in.
  bool OnPodsBooked() {
    ++bookings_;
    return std::exchange(has_waiters_for_pods_, false);
  }

 private:
  // Pods of different shapes may compete for the same slots, as a master and its workers do.
  struct Size {
    SlotSizeId id{};
    ShapeId example{};
    std::int64_t pods = 0;
    bool is_one_shape = true;
  };
  struct Knowledge {
    std::vector<Size> sizes;
    std::uint64_t failed_at = 0, checked_at = 0;
    bool waits_for_pods = false, never_fits = false;
  };

  const std::vector<Size>& SizesOf(GangShapeId shape);
  [[nodiscard]] bool ExceedsTotals(const GangShape& shape) const;

  const Cluster& cluster_;
  Framework& framework_;
  Slots& slots_;
  const GangTable& gangs_;
  IdVector<GangShapeId, Knowledge> shapes_;
  std::uint64_t frees_ = 1, bookings_ = 0, node_changes_ = 1;
  bool has_waiters_for_pods_ = false;
  NodeWatch watch_;
};

}  // namespace fakefleet

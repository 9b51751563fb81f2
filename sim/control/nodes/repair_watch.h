#pragma once

#include <cstdint>
#include <vector>

#include "sim/control/run_context.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// Random faults come for ever, so their timers cannot say when a run without `until` is over. It goes on for as long as
// some job lacks only cards that are being repaired.
class RepairWatch {
 public:
  explicit RepairWatch(const RunContext& context) : context_(context) {}

  // Ask between instants, when only the timers of faults are left. `pods_bound` counts from the start of the run.
  bool IsWorthWaiting(Discipline& discipline, std::uint64_t pods_bound);

 private:
  [[nodiscard]] std::vector<PodId> WaitingPods() const;
  // kNo if there is none.
  [[nodiscard]] PodId PodThatLacksBrokenCards(Discipline& discipline) const;

  RunContext context_;
  SimTime answered_until_{};
  std::uint64_t pods_bound_ = 0, fruitless_waits_ = 0;
};

}  // namespace fakefleet

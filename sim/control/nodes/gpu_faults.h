#pragma once

#include <cstdint>
#include <vector>

#include "models/core/random.h"
#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Breaks cards at random, busy or idle, and repairs them. Each card has a stream of its own, so that every policy meets
// the same faults. Its timers alone never keep a run going; see RepairWatch.
class GpuFaults {
 public:
  GpuFaults(const RunContext& context, PodLifecycle& lifecycle);
  GpuFaults(const GpuFaults&) = delete;
  GpuFaults& operator=(const GpuFaults&) = delete;

 private:
  struct Card {
    NodeId node;
    std::uint32_t number;  // Among its machine's cards at the start.
    RandomStream lifetimes;
  };

  [[nodiscard]] const std::string& NameOf(const Card& card) const;
  void PlanFault(std::uint32_t card);
  void Break(std::uint32_t index);
  void Repair(std::uint32_t index);

  RunContext context_;
  PodLifecycle& lifecycle_;
  IdVector<NodeId, const Machine*> first_machines_;
  std::vector<Card> cards_;
  TimerKind breaks_{}, is_repaired_{};
};

}  // namespace fakefleet

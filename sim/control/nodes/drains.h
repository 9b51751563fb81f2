#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Rolling drains, as a loop of `kubectl drain --ignore-daemonsets` and `kubectl uncordon` does them.
class Drains {
 public:
  Drains(const RunContext& context, PodLifecycle& lifecycle);
  Drains(const Drains&) = delete;
  Drains& operator=(const Drains&) = delete;

  void Apply(std::span<const NodeId> nodes, const DrainEvent& drain);
  // At the end of the run.
  void WarnOfBlocked() const;

 private:
  struct Rolling {
    std::vector<NodeId> nodes;
    std::size_t next = 0;
    Duration each{};
  };
  // One node's turn, until all its pods are evicted.
  struct Turn {
    NodeId node;
    std::uint32_t drain;
    SimTime began;
    std::vector<PodHandle> pods;
  };

  void DrainNext(std::uint32_t drain);
  // Evicts the pods whose budgets allow it. Returns whether none is left.
  bool Advance(Turn& turn);

  RunContext context_;
  PodLifecycle& lifecycle_;
  std::vector<Rolling> drains_;
  std::vector<Turn> blocked_;
  bool is_retry_due_ = false;
  TimerKind turn_ends_, retry_is_due_;
};

}  // namespace fakefleet

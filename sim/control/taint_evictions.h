#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>

#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// How long a bound pod tolerates the NoExecute taints of its node.
struct Stay {
  Duration length = kForever;
  const Taint* taint = nullptr;  // That limits it.
};
Stay StayOf(const RunContext& context, PodId id);

// The taint-eviction controller: it times each pod's stay.
class TaintEvictions : private PodObserver {
 public:
  // `evict` is called when a pod's time is up, with the taint that it ran out for.
  TaintEvictions(const RunContext& context, PodObservers& observers, std::function<void(PodId, const Taint&)> evict);

  void OnNodeChanged(NodeId node);

 private:
  // Pods are watched from when the first node has a NoExecute taint.
  void WatchIfTainted(NodeId node);
  void OnPodBound(PodId id) override;
  void OnPodGone(PodId id, PodPhase) override { due_.erase(id); }
  void Plan(PodId id, Duration stay, TimerKind kind);

  RunContext context_;
  PodObservers& observers_;
  bool is_watching_ = false;
  std::map<PodId, SimTime> due_;
  // How often a pod was bound to a node that will evict it, by its series, copy, group and position.
  std::map<std::tuple<PodSeriesId, std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> rounds_;
  TimerKind is_due_, is_due_yet_again_;
};

}  // namespace fakefleet

#pragma once

#include <functional>

#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// Times each pod's activeDeadlineSeconds, as its kubelet does.
class PodDeadlines : private PodObserver {
 public:
  // `expire` is called for a pod that is still on its node, and not terminating, when its time is up.
  PodDeadlines(const RunContext& context, PodObservers& observers, std::function<void(PodId)> expire);

 private:
  void OnPodBound(PodId id) override;

  RunContext context_;
  TimerKind passes_;
};

}  // namespace fakefleet

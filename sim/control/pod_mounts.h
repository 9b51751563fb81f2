#pragma once

#include <functional>
#include <vector>

#include "sim/control/kubelets.h"
#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// A pod's claims from its creation to its end, and its kubelet's attempts to mount them.
class PodMounts : private PodObserver {
 public:
  // Requires that the cluster has volumes. `start` is called for a pod whose volumes have been mounted at last.
  PodMounts(const RunContext& context, PodObservers& observers, std::function<void(PodId)> start);

  // Alters the answer if the pod's volumes keep its containers from being created.
  void Mount(PodId id, Kubelets::Answer& answer);

 private:
  void OnPodCreated(PodId id) override;
  void OnPodBound(PodId id) override;
  void OnPodGone(PodId id, PodPhase) override;
  void RetrySoon();
  void Retry();

  RunContext context_;
  Volumes& volumes_;
  std::function<void(PodId)> start_;
  TimerKind retry_is_due_;
  std::vector<PodHandle> unmounted_;
};

}  // namespace fakefleet

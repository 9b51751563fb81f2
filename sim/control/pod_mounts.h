#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/control/attachments.h"
#include "sim/control/kubelets.h"
#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"
#include "sim/control/topology_guesses.h"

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
  MessageId Wait(PodId id, const MountFailure& failure);
  // The pod may have bound or unmounted the claims that others wait for.
  void WakeWaitersFor(PodId id);
  void Retry();

  RunContext context_;
  Volumes& volumes_;
  std::function<void(PodId)> start_;
  Attachments attachments_;
  std::optional<TopologyGuesses> guesses_;  // It must observe pods after this does.
  TimerKind retry_is_due_;
  std::unordered_map<ClaimId, std::vector<PodHandle>> waiting_;
  std::vector<PodHandle> due_;
};

}  // namespace fakefleet

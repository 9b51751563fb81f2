#pragma once

#include <map>

#include "sim/cluster/volumes.h"
#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// Warns when a run comes to depend on which nodes reach a provisioned volume, and the input does not tell.
class TopologyGuesses : private PodObserver {
 public:
  // Requires that the cluster has volumes, and that an earlier observer adds and binds each pod's claims.
  TopologyGuesses(const RunContext& context, PodObservers& observers) : context_(context) { observers.Add(*this); }

 private:
  void OnPodCreated(PodId pod) override { Review(pod, kNo<NodeId>); }
  void OnPodBound(PodId pod) override { Review(pod, kNo<NodeId>); }
  void OnPodReady(PodId pod, bool is_ready) override {
    if (is_ready) Review(pod, context_.cluster.pods()[pod].node);
  }

  void Review(PodId pod, NodeId runs_on);
  [[nodiscard]] bool RestsOnGuess(const VolumeClaim& claim, NodeId runs_on);
  // Whether the nodes that its class allows are in more than one topology domain.
  [[nodiscard]] bool HasSeveralPlaces(const VolumeClaim& claim);

  RunContext context_;
  std::map<const StorageClass*, bool> has_several_places_;
};

}  // namespace fakefleet

#pragma once

#include <vector>

#include "models/kube/pod.h"
#include "sim/cluster/pod.h"

namespace fakefleet {

// A part of the control plane that watches all pods, as a controller does through its informer. It must not change a
// pod's state from within a call.
class PodObserver {
 public:
  PodObserver() = default;
  PodObserver(const PodObserver&) = delete;
  PodObserver& operator=(const PodObserver&) = delete;
  virtual ~PodObserver() = default;

  virtual void OnPodCreated(PodId) {}
  // Its kubelet has not seen it yet.
  virtual void OnPodBound(PodId) {}
  // Its containers have started, or have stopped while the pod stays.
  virtual void OnPodReady(PodId, bool /*is_ready*/) {}
  // It still holds its node, and may still be Ready. The phase is its last: Pending if it is taken back unseen.
  virtual void OnPodGone(PodId, PodPhase) {}
};

// An observer adds itself only if the input has something for it, so that other runs pay nothing.
class PodObservers {
 public:
  // It must outlive every call of Tell.
  void Add(PodObserver& observer) { list_.push_back(&observer); }

  template <typename... Arguments>
  void Tell(void (PodObserver::*news)(Arguments...), Arguments... arguments) const {
    for (PodObserver* const observer : list_) (observer->*news)(arguments...);
  }

 private:
  std::vector<PodObserver*> list_;
};

}  // namespace fakefleet

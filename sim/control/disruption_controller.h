#pragma once

#include "sim/control/pod_observer.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// Keeps the counts of the PodDisruptionBudgets up to date.
class DisruptionController : private PodObserver {
 public:
  DisruptionController(const RunContext& context, PodObservers& observers)
      : context_(context), budgets_(context.cluster.budgets()) {
    if (!budgets_.empty()) observers.Add(*this);
  }

 private:
  void OnPodCreated(PodId id) override {
    const Pod& pod = context_.cluster.pods()[id];
    const Job& job = context_.jobs[pod.job];
    budgets_.Add(id, context_.catalog[pod.series], job, *context_.catalog[job.series].job);
  }
  void OnPodReady(PodId id, bool is_ready) override { budgets_.SetReady(id, is_ready, context_.loop.now()); }
  void OnPodGone(PodId id, PodPhase) override {
    OnPodReady(id, false);
    budgets_.Remove(id);
  }

  RunContext context_;
  Budgets& budgets_;
};

}  // namespace fakefleet

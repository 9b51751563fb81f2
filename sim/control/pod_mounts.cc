#include "sim/control/pod_mounts.h"

#include <fmt/format.h>

#include <utility>

#include "sim/cluster/volumes.h"

namespace fakefleet {

PodMounts::PodMounts(const RunContext& context, PodObservers& observers, std::function<void(PodId)> start)
    : context_(context), volumes_(*context.cluster.volumes()), start_(std::move(start)) {
  retry_is_due_ = context.loop.Register(Stage::kController, [this](TimerSubject) {
    Retry();
    return true;
  });
  observers.Add(*this);
}

void PodMounts::OnPodCreated(PodId id) {
  Pod& pod = context_.cluster.pods()[id];
  const Catalog& catalog = context_.catalog;
  const PodTemplate& spec = *catalog[pod.series].pod;
  if (spec.volumes.empty()) return;
  volumes_.Add(id, spec, catalog.NamespaceOf(pod.series),
               catalog.PodName(pod.series, context_.jobs[pod.job].copy, pod.replica));
  // A pod that names its node is never filtered, and in a dump each would be a shape of its own.
  if (spec.node_name.empty()) pod.shape = context_.cluster.WithClaimsOf(id, pod.shape);
}

void PodMounts::OnPodBound(PodId id) { volumes_.Commit(id); }

void PodMounts::OnPodGone(PodId id, PodPhase) {
  volumes_.Remove(id);
  RetrySoon();
}

void PodMounts::Mount(PodId id, Kubelets::Answer& answer) {
  const auto failure = volumes_.Mount(id, context_.cluster.pods()[id].node);
  if (!failure) {
    RetrySoon();  // It may have bound the claim that another waits for.
  } else if (!failure->is_certain) {
    context_.journal.WarnOfPod(
        "multi-attach", fmt::format("pod {} runs, but would not if its driver attaches volumes, which only a CSIDriver "
                                    "in the input can tell: {}",
                                    context_.journal.NameOf(id), failure->message));
  } else if (answer.fate == Admission::Fate::kRuns) {
    answer.fate = Admission::Fate::kNeverCreated;
    answer.message = context_.journal.Intern(failure->reason, failure->message);
    unmounted_.push_back(context_.cluster.pods().HandleOf(id));
  }
}

void PodMounts::RetrySoon() {
  if (!unmounted_.empty()) context_.loop.Post(context_.loop.now(), retry_is_due_);
}

void PodMounts::Retry() {
  const Pods& pods = context_.cluster.pods();
  for (const PodHandle pod : std::exchange(unmounted_, {})) {
    if (!pods.Is(pod, PodState::kStuck) || context_.IsOnDeadNode(pod.id)) continue;
    if (const auto failure = volumes_.Mount(pod.id, pods[pod.id].node); failure && failure->is_certain) {
      unmounted_.push_back(pod);
    } else {
      start_(pod.id);
    }
  }
}

}  // namespace fakefleet

#include "sim/control/pod_mounts.h"

#include <utility>

namespace fakefleet {

PodMounts::PodMounts(const RunContext& context, PodObservers& observers, std::function<void(PodId)> start)
    : context_(context), volumes_(*context.cluster.volumes()), start_(std::move(start)), attachments_(context) {
  retry_is_due_ = context.loop.Register(Stage::kController, [this](TimerSubject) {
    Retry();
    return true;
  });
  observers.Add(*this);
  guesses_.emplace(context, observers);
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

void PodMounts::OnPodBound(PodId id) {
  volumes_.Commit(id);
  WakeWaitersFor(id);
}

void PodMounts::OnPodGone(PodId id, PodPhase) {
  attachments_.Unmount(id);
  WakeWaitersFor(id);
  volumes_.Remove(id);
}

void PodMounts::Mount(PodId id, Kubelets::Answer& answer) {
  const std::optional<MountFailure> failure = attachments_.Mount(id);
  if (!failure || answer.fate != Admission::Fate::kRuns) return;
  answer.fate = Admission::Fate::kNeverCreated;
  answer.message = Wait(id, *failure);
}

MessageId PodMounts::Wait(PodId id, const MountFailure& failure) {
  waiting_[failure.claim].push_back(context_.cluster.pods().HandleOf(id));
  return context_.journal.Intern(failure.reason, failure.message, failure.advice);
}

void PodMounts::WakeWaitersFor(PodId id) {
  for (const ClaimId claim : volumes_.ClaimsOf(id)) {
    const auto entry = waiting_.extract(claim);
    if (!entry) continue;
    if (due_.empty()) context_.loop.Post(context_.loop.now(), retry_is_due_);
    due_.insert(due_.end(), entry.mapped().begin(), entry.mapped().end());
  }
}

void PodMounts::Retry() {
  Pods& pods = context_.cluster.pods();
  for (const PodHandle pod : std::exchange(due_, {})) {
    if (!pods.Is(pod, PodState::kStuck) || context_.IsOnDeadNode(pod.id)) continue;
    if (const std::optional<MountFailure> failure = attachments_.Mount(pod.id)) {
      pods[pod.id].message = Wait(pod.id, *failure);
    } else {
      start_(pod.id);
    }
  }
}

}  // namespace fakefleet

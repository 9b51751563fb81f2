#include <fmt/format.h>

#include <utility>

#include "sim/cluster/volumes.h"
#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

void PodLifecycle::AddClaims(PodId id) {
  Pod& pod = pods_[id];
  const Catalog& catalog = context_.catalog;
  const PodTemplate& spec = *catalog[pod.series].pod;
  if (spec.volumes.empty()) return;
  context_.cluster.volumes()->Add(id, spec, catalog.NamespaceOf(pod.series),
                                  catalog.PodName(pod.series, context_.jobs[pod.job].copy, pod.replica));
  // A pod that names its node is never filtered, and in a dump each would be a shape of its own.
  if (spec.node_name.empty()) pod.shape = context_.cluster.WithClaimsOf(id, pod.shape);
}

void PodLifecycle::MountVolumes(PodId id, Kubelets::Answer& answer) {
  const auto failure = context_.cluster.volumes()->Mount(id, pods_[id].node);
  if (!failure) {
    // It may have bound the claim that another waits for.
    if (!unmounted_.empty()) context_.loop.Post(context_.loop.now(), mounts_are_retried_);
  } else if (!failure->is_certain) {
    context_.journal.WarnOfPod(
        "multi-attach", fmt::format("pod {} runs, but would not if its driver attaches volumes, which only a CSIDriver "
                                    "in the input can tell: {}",
                                    context_.journal.NameOf(id), failure->message));
  } else if (answer.fate == Admission::Fate::kRuns) {
    answer.fate = Admission::Fate::kNeverCreated;
    answer.message = context_.journal.Intern(failure->reason, failure->message);
    unmounted_.push_back(pods_.HandleOf(id));
  }
}

void PodLifecycle::RetryMounts() {
  for (const PodHandle handle : std::exchange(unmounted_, {})) {
    if (!pods_.Is(handle, PodState::kStuck) || IsOnDeadNode(handle.id)) continue;
    Pod& pod = pods_[handle.id];
    if (const auto failure = context_.cluster.volumes()->Mount(handle.id, pod.node); failure && failure->is_certain) {
      unmounted_.push_back(handle);
      continue;
    }
    pod.message = kNo<MessageId>;
    EnterRunningPhase(pod);
    Run(handle.id);
  }
}

}  // namespace fakefleet

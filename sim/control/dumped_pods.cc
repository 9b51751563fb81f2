#include <fmt/format.h>

#include "sim/control/pod_lifecycle.h"

// The part of PodLifecycle that keeps a dump's pods as the cluster shows them.
namespace fakefleet {

TimerKind PodLifecycle::RegisterContainersStart() {
  const auto start = [this](TimerSubject subject) {
    if (!pods_.Is(PodOf(subject), PodState::kStuck) || context_.IsOnDeadNode(PodOf(subject).id)) return false;
    RunAtLast(PodOf(subject).id);
    return true;
  };
  // A run in which nothing else happens ends with the pod as it was dumped. A still one asks what would become of it.
  EventLoop& loop = context_.loop;
  return loop.holds_still() ? loop.Register(Stage::kController, start)
                            : loop.RegisterBackground(Stage::kController, start);
}

bool PodLifecycle::KeepWaiting(PodId id, const DumpedStatus& status) {
  constexpr std::chrono::minutes kTimeLeftToStart{1};
  if (!status.wait || status.deletion) return false;
  const ContainerWait& wait = *status.wait;
  // Without a kubelet's report nothing is known to be in the way.
  if (!wait.is_stuck && wait.container.empty()) return false;
  Pod& pod = pods_[id];
  if (status.phase == PodPhase::kRunning) EnterRunningPhase(pod);
  Enter(pod, PodState::kStuck);
  pod.message = context_.journal.Intern(wait.reason, wait.Describe());
  if (wait.is_stuck) {
    context_.journal.WarnOfPod(wait.reason,
                               fmt::format("the dump shows pod {} in {}, so it keeps its node and does no work",
                                           context_.journal.NameOf(id), wait.reason));
  } else {
    context_.loop.Post(context_.loop.now() + kTimeLeftToStart, containers_start_, SubjectOf(pods_.HandleOf(id)));
  }
  return true;
}

// The model would ignore them, and no room that comes free can help. A still run is to show the model's own verdict.
bool PodLifecycle::WaitsForUnseenVolumes(const DumpedStatus* status) const {
  return status != nullptr && status->blames_volumes() && status->message.find("Insufficient") == std::string::npos &&
         context_.cluster.scenario().storage == nullptr && !context_.loop.holds_still();
}

void PodLifecycle::ResumeDeletion(PodId id, const PodHistory& history) {
  Pod& pod = pods_[id];
  if (pod.node == kNo<NodeId> || history.status == nullptr || !history.status->is_stuck()) {
    pod.message = context_.journal.Intern("Deleted", "the pod was already terminating");
    Terminate(id, context_.loop.now());
    return;
  }
  pod.message = context_.journal.Intern("Terminating", "the pod is stuck terminating");
  context_.journal.WarnOfPod(
      "Terminating", fmt::format("the dump shows pod {} stuck terminating, so it keeps its node and does no work",
                                 context_.journal.NameOf(id)));
  Stop(id, kNever, PodEnd::kDeleted);
}

// Later, or on a pool's node, the model has reason to decide otherwise.
void PodLifecycle::WarnIfClusterRefused(PodId id, const DumpedStatus& status) {
  const NodeId node = pods_[id].node;
  if (status.reason != "Unschedulable" || context_.loop.now() != SimTime{} || context_.loop.holds_still()) return;
  if (context_.cluster.nodes().KindOf(node).machine->group().is_pool) return;
  context_.journal.WarnOfPod(
      "disagreement", fmt::format("the run puts pod {} on {} at once, but the cluster says: {}",
                                  context_.journal.NameOf(id), context_.cluster.nodes().Name(node), status.message));
}

}  // namespace fakefleet

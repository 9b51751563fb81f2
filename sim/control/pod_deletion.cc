#include <fmt/format.h>

#include "sim/control/pod_lifecycle.h"
#include "sim/scheduler/plugins/node_matching.h"

// The part of PodLifecycle that ends a pod before its work is done.
namespace fakefleet {

void PodLifecycle::Evict(PodId id, MessageId why) {
  if (pods_[id].state == PodState::kTerminating) return;
  pods_[id].message = why;
  Terminate(id, context_.loop.now());
}

void PodLifecycle::Kill(PodId id, MessageId why, PodEnd end) {
  if (pods_[id].state == PodState::kTerminating) return;
  pods_[id].message = why;
  Stop(id, context_.loop.now(), end);
}

void PodLifecycle::KillForFailedGpu(PodId id) {
  if (context_.IsOnDeadNode(id)) return;  // No kubelet is there to report it.
  Kill(id, context_.journal.Intern("GpuFailed", "a GPU that the pod held failed"), PodEnd::kGpuFailed);
}

void PodLifecycle::EvictForTaint(PodId id, const Taint& taint) {
  const std::string why = fmt::format("the pod does not tolerate its node's taint {}, or no longer does", Spell(taint));
  context_.journal.Event("pod/" + context_.journal.NameOf(id), "TaintManagerEviction", why);
  context_.IsOnDeadNode(id) ? KillForFailedNode(id) : Evict(id, context_.journal.Intern("DeletionByTaintManager", why));
}

void PodLifecycle::MissDeadline(PodId id) {
  if (context_.IsOnDeadNode(id)) return;  // It is the kubelet that keeps the time.
  constexpr std::string_view kReason = "DeadlineExceeded";
  constexpr std::string_view kMessage = "Pod was active on the node longer than the specified deadline";
  pods_[id].message = context_.journal.Intern(kReason, kMessage);
  context_.journal.Event("pod/" + context_.journal.NameOf(id), kReason, std::string(kMessage));
  Terminate(id, context_.loop.now(), PodEnd::kFailed);
}

void PodLifecycle::Preempt(PodId victim, PodId preemptor) {
  Pod& pod = pods_[victim];
  if (pod.state == PodState::kTerminating) return;
  ++preemptions_;
  context_.cluster.budgets().NotePreemption({&victim, 1});
  Journal& journal = context_.journal;
  pod.message = journal.Intern("Preempted", context_.cluster.ShapeOf(preemptor).profile->name +
                                                ": preempting to accommodate a higher priority pod");
  journal.Event("pod/" + journal.NameOf(victim), "Preempted",
                fmt::format("Preempted by pod {} on node {}", journal.NameOf(preemptor),
                            context_.cluster.nodes().Name(pod.node)));
  Terminate(victim, throttles_ != nullptr ? throttles_->Delete() : context_.loop.now());
}

MessageId PodLifecycle::NotePreemption(JobId job, std::string_view message) {
  preemptions_ += context_.jobs[job].existing;
  context_.cluster.budgets().NotePreemption({context_.jobs[job].pods.begin(), context_.jobs[job].pods.end()});
  context_.journal.Event("job/" + context_.journal.NameOf(job), "Preempted", std::string(message));
  return context_.journal.Intern("Preempted", message);
}

void PodLifecycle::Requeue(JobId job, std::string_view message) { owner_->Requeue(job, NotePreemption(job, message)); }

void PodLifecycle::DeletePods(JobId job, std::string_view message) {
  owner_->DeletePods(job, NotePreemption(job, message));
}

void PodLifecycle::Terminate(PodId id, SimTime deleted, PodEnd why) {
  const Pod& pod = pods_[id];
  const bool has_grace = !is_ideal_ && pod.state == PodState::kRunning;
  Stop(id, has_grace ? deleted + context_.catalog[pod.series].pod->grace_period : deleted, why);
}

void PodLifecycle::Stop(PodId id, SimTime gone, PodEnd why) {
  Pod& pod = pods_[id];
  const bool was_running = StopContainers(id);
  pod.end = why;
  if (pod.node == kNo<NodeId>) {
    Enter(pod, PodState::kTerminating);
  } else {
    context_.cluster.MarkTerminating(id);  // Only the cluster may, if the pod is booked.
  }
  if (gone != kNever) context_.loop.Post(gone, grace_ends_, SubjectOf(pods_.HandleOf(id)));
  owner_->OnPodStopping(id, was_running);
}

}  // namespace fakefleet

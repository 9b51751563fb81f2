#include "sim/policy/quota/kueue/kueue.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/policy/throttles.h"

namespace fakefleet::kueue {
namespace {

// Returns whether any shape changed.
bool Reshape(Cluster& cluster, std::span<const PodId> pods, const auto& shape_of) {
  bool has_changed = false;
  for (const PodId pod : pods) {
    const ShapeId shape = shape_of(pod);
    has_changed |= std::exchange(cluster.pods()[pod].shape, shape) != shape;
  }
  return has_changed;
}

}  // namespace

void Kueue::OnSubmitted(GangId id) {
  const Gang& job = jobs_[id];
  std::unique_ptr<ClusterQueues::Route>& route = routes_.Reach(job.series);
  if (!route) route = std::make_unique<ClusterQueues::Route>(queues_.RouteOf(jobs_.TemplateOf(id)));
  const WorkloadInfo info{.queue = route->queue.value_or(kNo<QueueId>),
                          .priority = PriorityOf(jobs_.TemplateOf(id)).value_or(job.priority),
                          .arrival = job.arrival};
  workloads_.Reach(id) = {.route = route.get(), .info = info};
  if (route->queue && admitted_.Expect(info)) {
    for (const QueueId queue : queues_.tree().ChildrenOf(queues_[info.queue].cohort)) cycles_.NoteChange(queue);
  }
}

void Kueue::Enqueue(GangId id) {
  Workload& workload = workloads_[id];
  if (!workload.route->problem.empty()) return;
  Line& line = pending_.LineFor(workload.info, jobs_[id].waiting);
  // A job that can never be admitted blocks a StrictFIFO queue. But one such row would spoil a whole trace.
  const bool may_block =
      queues_[workload.info.queue].spec->strict_fifo && !context_.catalog[jobs_[id].series].workload->trace;
  if (!line.assignments.problem.empty() && !may_block) return;
  workload.line = &line;
  pending_.Insert(line, workload.info, id);
  cycles_.Retry(workload.info.queue);
}

void Kueue::Dequeue(GangId id) {
  Workload& workload = workloads_[id];
  if (workload.line == nullptr) return;
  pending_.Erase(*std::exchange(workload.line, nullptr), workload.info);
  cycles_.Retry(workload.info.queue);
}

bool Kueue::Adopt(GangId id) {
  Workload& workload = workloads_[id];
  if (!workload.route->queue) return false;
  workload.flavors = assigner_.InUseBy(queues_[workload.info.queue], jobs_[id].placed);
  admitted_.Add(id, workload.info);
  return true;
}

// A job holds quota for the pods that it has or lacks, so a batch Job gives some back as its last pods end.
void Kueue::Recharge(GangId id) {
  pods_.assign(jobs_[id].waiting.begin(), jobs_[id].waiting.end());
  pods_.insert(pods_.end(), jobs_[id].placed.begin(), jobs_[id].placed.end());
  charges_.clear();
  for (Flavor* const flavor : workloads_[id].flavors) assigner_.AddCharges(*flavor, pods_, charges_, jobs_[id].absent);
  cycles_.NoteChange(workloads_[id].info.queue);
  if (admitted_.Recharge(id, charges_)) cycles_.RetryCohort(workloads_[id].info.queue);
}

void Kueue::Release(GangId id) {
  if (context_.throttles != nullptr) context_.throttles->ReleaseWorkload();
  admitted_.Remove(id);
  cycles_.RetryCohort(workloads_[id].info.queue);
}

void Kueue::Retry() {
  for (const auto& [queue, assignment] : std::exchange(passed_over_, {})) {
    assignment->is_passed_over = false;
    cycles_.Retry(queue);
  }
}

bool Kueue::AdmitJobs() {
  if (!cycles_.IsDue()) return false;
  while (cycles_.IsDue()) cycles_.Run([this](const Nomination& nomination) { Admit(nomination); });
  return true;
}

void Kueue::Admit(const Nomination& nomination) {
  const GangId id = nomination.gang;
  workloads_[id].flavors.clear();
  for (const Assignment* assignment : nomination.assignments) workloads_[id].flavors.push_back(assignment->flavor);
  if (AssignFlavors(id, jobs_[id].waiting)) gate_.Refresh(id);
  if (workloads_[id].line == nullptr) return;  // The flavor's nodes are too few for it.

  const bool lacks_domain = PlacementOf(id) != nullptr && !gate_.HasRoomWithout(id, nomination.victims);
  const auto may_preempt = [&] { return gate_.MayEvict() && !loops_.IsGoingInCircles(id, context_.loop.now()); };
  if (lacks_domain || (!nomination.victims.empty() && !may_preempt())) {
    for (Assignment* assignment : nomination.assignments) {
      if (lacks_domain && assignment->flavor->spec->topology.empty()) continue;
      assignment->is_passed_over = true;
      passed_over_.emplace_back(nomination.info.queue, assignment);
    }
    cycles_.NoteChange(nomination.info.queue);
    return;
  }
  for (const GangId victim : nomination.victims) Preempt(victim, id);
  admitted_.Add(id, nomination.info);
  if (context_.throttles != nullptr) context_.throttles->AdmitWorkload(jobs_[id].waiting);
  gate_.Admit(id);
}

void Kueue::Preempt(GangId victim, GangId preemptor) {
  const QueueId queue = workloads_[preemptor].info.queue;
  const bool is_own = workloads_[victim].info.queue == queue;
  gate_.Evict(victim, fmt::format("Preempted for {} of {}, {}", jobs_.NameOf(preemptor), queues_[queue].Name(),
                                  is_own ? "which goes before it" : "which takes back borrowed quota"));
}

bool Kueue::AssignFlavors(GangId id, std::span<const PodId> pods) {
  return Reshape(context_.cluster, pods, [&](PodId pod) { return assigner_.ShapeIn(pod, workloads_[id].flavors); });
}

// Until it has its flavors, a job is lent the tolerations that they might bring. So neither its message, nor the
// ledger, nor `explain` blames a taint that will not be in its way.
bool Kueue::Constrain(GangId id, std::span<const PodId> pods) {
  if (gate_.IsAdmitted(id)) return AssignFlavors(id, pods);
  const Workload& workload = workloads_[id];
  const auto has_flavors = [&](PodId pod) {
    return context_.cluster.pods()[pod].shape == assigner_.ShapeIn(pod, workload.flavors);
  };
  const auto& tolerant = workload.route->tolerant_flavors;
  if (tolerant.empty() || (!workload.flavors.empty() && std::ranges::all_of(pods, has_flavors))) return false;
  return Reshape(context_.cluster, pods, [&](PodId pod) { return assigner_.ShapeWhileGated(pod, tolerant); });
}

// Topology-aware scheduling, if one of its flavors has a Topology.
Placement* Kueue::PlacementOf(GangId id) {
  for (const Flavor* const flavor : workloads_[id].flavors) {
    if (flavor->spec->topology.empty()) continue;
    std::unique_ptr<Placement>& fit = topologies_[flavor->spec];
    if (!fit) fit = MakeTopologyFit(context_, *flavor->spec);
    return fit.get();
  }
  return nullptr;
}

}  // namespace fakefleet::kueue

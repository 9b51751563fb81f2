// Volcano's reclaim and preempt actions.
#include <fmt/format.h>

#include <algorithm>

#include "sim/policy/volcano/discipline.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kSystemPriority = 2'000'000'000;
constexpr double kShareTolerance = 1e-6;

}  // namespace

// One gang's search for victims.
struct VolcanoDiscipline::Eviction {
  struct Taken {
    Victim victim;
    std::vector<NodeId> nodes;
    Usage usage;
  };

  GangId claimant;
  Action action;
  Trial& trial;
  Usage needs;
  Usage own_queue_holds, lender_holds;  // Without the victims so far.
  std::vector<Taken> taken;
};

// An eviction makes Decide run again, so one is enough here.
bool VolcanoDiscipline::EvictForOne(Action action) {
  std::vector<QueueRank> claimants;
  std::vector<VolcanoQueueId> lenders;
  if (action == Action::kReclaim) queues_.Divide();
  for (const VolcanoQueueId id : queues_.ids()) {
    const QueueAccount& queue = queues_[id];
    if (queue.gangs == 0) continue;
    const bool acts = action == Action::kReclaim ? queue.reclaims : queue.preempts;
    if (acts && !lines_[id]->enqueued.empty()) claimants.push_back(RankOf(id));
    if (queues_.limits() && queue.reclaimable && Exceeds(VolcanoQueues::ShareOf(queue), 1)) lenders.push_back(id);
  }
  if (action == Action::kReclaim && lenders.empty()) return false;
  if (action == Action::kPreempt && !scheduler_.priority_limits_preempt && !scheduler_.drf_limits_preempt) return false;
  std::ranges::sort(claimants);
  std::ranges::sort(lenders, std::greater{}, [this](VolcanoQueueId id) { return RankOf(id); });
  bool evicted = false;
  for (const QueueRank& rank : claimants) {
    const VolcanoQueueId id = std::get<VolcanoQueueId>(rank);
    const QueueAccount& queue = queues_[id];
    const Usage held = action == Action::kReclaim ? queue.allocated : queues_.meter().Zero();
    lines_[id]->enqueued.Walk(
        [&](GangShapeId shape) { return queues_.Allows(queue, held, LeastOf(shape)) && !room().NeverFits(shape); },
        [&](GangId gang) {
          evicted = TryEvictingFor(gang, action, action == Action::kReclaim ? lenders : std::vector{id});
          return evicted ? Then::kStop : Then::kSkipLine;
        });
    if (evicted) return true;
  }
  return false;
}

bool VolcanoDiscipline::TryEvictingFor(GangId id, Action action, const std::vector<VolcanoQueueId>& lenders) {
  if (entries_[id].evicted_others_at == now()) return false;
  if (!context().cluster.ShapeOf(gangs()[id].waiting.front()).pod->may_preempt) return false;
  const VolcanoQueueId own = entries_[id].queue;
  Trial trial(context().cluster);
  Eviction eviction{.claimant = id,
                    .action = action,
                    .trial = trial,
                    .needs = LeastOf(gangs()[id].shape),
                    .own_queue_holds = queues_[own].allocated};
  const auto makes_room = [&](VolcanoQueueId lender) {
    return (action == Action::kPreempt || lender != own) && TakeFrom(lender, eviction);
  };
  if (std::ranges::none_of(lenders, makes_room)) return false;
  const std::vector<JobId> jobs = SpareTheNeedless(eviction);
  trial.UndoTo(0);
  entries_[id].evicted_others_at = now();
  const std::string message = action == Action::kPreempt ? fmt::format("Preempted by {}", gangs().NameOf(id))
                                                         : fmt::format("Reclaimed by the queue \"{}\" for {}",
                                                                       queues_[own].name, gangs().NameOf(id));
  for (const JobId job : jobs) context().calls.Requeue(job, message);
  Settle();
  TryTurn(id);
  return !jobs.empty();
}

bool VolcanoDiscipline::IsProtected(GangId id) const {
  const JobTemplate& job = gangs().TemplateOf(id);
  if (job.style == JobStyle::kPerNode) return true;
  return scheduler_.conformance && (job.namespace_name == "kube-system" || gangs()[id].priority >= kSystemPriority);
}

// Books the queue's victims out in turn. Returns true, with the claimant booked, as soon as it fits.
bool VolcanoDiscipline::TakeFrom(VolcanoQueueId id, Eviction& eviction) {
  const bool preempts = eviction.action == Action::kPreempt;
  const bool keeps_minimum = preempts ? scheduler_.gang_limits_preempt : scheduler_.gang_limits_reclaim;
  eviction.lender_holds = queues_[id].allocated;
  for (const auto& [priority, age, gang] : lines_[id]->running) {
    if (preempts && scheduler_.priority_limits_preempt && priority >= gangs()[eviction.claimant].priority) break;
    if (!preempts && !IsAboveDeserved(id, eviction.needs, eviction)) break;
    if (gang == eviction.claimant || IsProtected(gang)) continue;
    Usage gang_keeps = entries_[gang].allocated;
    for (Victim& victim : SplitIntoVictims(context(), gang, gangs()[gang], keeps_minimum)) {
      Eviction::Taken taken{.victim = std::move(victim)};
      queues_.meter().Measure(taken.victim.pods, taken.usage);
      Add(gang_keeps, taken.usage, -1);
      if (preempts ? !DrfAllows(gang_keeps, eviction) : !IsAboveDeserved(id, taken.usage, eviction)) break;
      for (const PodId pod : taken.victim.pods) {
        taken.nodes.push_back(context().cluster.pods()[pod].node);
        eviction.trial.Evict(pod);
      }
      Add(preempts ? eviction.own_queue_holds : eviction.lender_holds, taken.usage, -1);
      eviction.taken.push_back(std::move(taken));
      bool was_refused = false;
      if (PlaceTurn(eviction.claimant, eviction.own_queue_holds, eviction.trial, was_refused)) return true;
    }
  }
  return false;
}

bool VolcanoDiscipline::DrfAllows(const Usage& victim_keeps, const Eviction& eviction) {
  if (!scheduler_.drf_limits_preempt) return true;
  Usage claimed = entries_[eviction.claimant].allocated;
  Add(claimed, eviction.needs);
  return queues_.DominantShare(claimed) <= queues_.DominantShare(victim_keeps) + kShareTolerance;
}

// In some resource that both `usage` and the claimant take.
bool VolcanoDiscipline::IsAboveDeserved(VolcanoQueueId lender, const Usage& usage, const Eviction& eviction) {
  for (std::size_t r = 0; r < usage.size(); ++r) {
    if (usage[r] > 0 && eviction.needs[r] > 0 && Exceeds(eviction.lender_holds[r], queues_[lender].deserved[r])) {
      return true;
    }
  }
  return false;
}

// Returns the jobs that must go after all.
std::vector<JobId> VolcanoDiscipline::SpareTheNeedless(Eviction& eviction) {
  const QueueAccount& queue = queues_[entries_[eviction.claimant].queue];
  std::vector<JobId> jobs;
  for (auto taken = eviction.taken.rbegin(); taken != eviction.taken.rend(); ++taken) {
    Usage with_it = eviction.own_queue_holds;
    if (eviction.action == Action::kPreempt) Add(with_it, taken->usage);
    if (queues_.Allows(queue, with_it, eviction.needs) &&
        TryReturn(context(), taken->victim, taken->nodes, eviction.trial)) {
      eviction.own_queue_holds = std::move(with_it);
    } else {
      jobs.insert(jobs.end(), taken->victim.jobs.begin(), taken->victim.jobs.end());
    }
  }
  return jobs;
}

}  // namespace fakefleet

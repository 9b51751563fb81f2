// Volcano's reclaim and preempt actions.
#include <fmt/format.h>

#include <algorithm>

#include "models/core/check.h"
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
  bool lacked_slots = true;  // At every step, so that the placement was never asked.
};

// One action's search, through all its claimants.
struct VolcanoDiscipline::Search {
  Action action;
  std::vector<VolcanoQueueId> lenders;
  std::set<GangShapeId> hopeless;     // All that the lenders can give leaves too few slots for these.
  ChangeLog::Position placed_at = 0;  // The placement has not been asked since.
};

void VolcanoDiscipline::OfferToPreempt(VolcanoQueueId id) {
  const std::set<VictimRank>& running = lines_[id]->running;
  const auto lowest = std::ranges::find_if(running, [this](const VictimRank& rank) {
    const Gang& gang = gangs()[std::get<GangId>(rank)];
    return !scheduler_.gang_limits_preempt || gang.placed.size() + gang.finished > gang.minimum;
  });
  if (lowest == running.end()) return;
  for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
    const std::int32_t priority = gangs()[lines_[id]->enqueued.HeadOf(shape)].priority;
    if (scheduler_.priority_limits_preempt && std::get<0>(*lowest) >= priority) continue;
    preemptors_.Offer(id, shape, nothing_, LeastOf(shape));
  }
}

std::vector<QueueRank> VolcanoDiscipline::ClaimantsFor(Action action) {
  const bool reclaims = action == Action::kReclaim;
  if (!reclaims) preemptors_.Refresh([this](VolcanoQueueId id) { OfferToPreempt(id); });
  for (const auto& [shape, ids] : (reclaims ? within_share_ : preemptors_).allowed()) {
    if (room().NeverFits(shape)) continue;
    for (const VolcanoQueueId id : ids) {
      if (!reclaims || queues_[id].reclaims) called_.Add(id);
    }
  }
  std::vector<QueueRank> claimants;
  called_.Take([&](VolcanoQueueId id) { claimants.push_back(queues_.RankOf(id)); });
  std::ranges::sort(claimants, [this](const QueueRank& a, const QueueRank& b) { return queues_.GoesBefore(a, b); });
  return claimants;
}

void VolcanoDiscipline::VerifyPassedOver(Action action, const std::vector<QueueRank>& claimants) {
  const bool reclaims = action == Action::kReclaim;
  for (const VolcanoQueueId id : queues_.ids()) {
    const QueueAccount& queue = queues_[id];
    if (!(reclaims ? queue.reclaims : queue.preempts) || std::ranges::count(claimants, id, &QueueRank::id) > 0)
      continue;
    for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
      if (room().NeverFits(shape) || !queues_.Allows(id, reclaims ? queue.allocated : nothing_, LeastOf(shape)))
        continue;
      Check(!reclaims, "a queue that is not asked to reclaim has no gang within its share");
      for (const auto& [priority, age, gang] : lines_[id]->running) {
        if (scheduler_.priority_limits_preempt && priority >= gangs()[lines_[id]->enqueued.HeadOf(shape)].priority)
          break;
        Check(SplitIntoVictims(context(), gang, gangs()[gang], scheduler_.gang_limits_preempt).empty(),
              "a queue that is not asked to preempt has no victim");
      }
    }
  }
}

// An eviction makes Decide run again, so one is enough here.
bool VolcanoDiscipline::EvictForOne(Action action) {
  if (action == Action::kReclaim) Divide();
  if (action == Action::kPreempt && !scheduler_.priority_limits_preempt && !scheduler_.drf_limits_preempt) return false;
  const std::vector<QueueRank> claimants = ClaimantsFor(action);
  if (context().verify) VerifyPassedOver(action, claimants);
  if (claimants.empty()) return false;
  Search search{.action = action, .placed_at = context().cluster.changes().end()};
  if (action == Action::kReclaim && queues_.limits()) search.lenders = queues_.Lenders();
  if (action == Action::kReclaim && search.lenders.empty()) return false;
  bool evicted = false;
  for (const QueueRank& rank : claimants) {
    const VolcanoQueueId id = rank.id;
    const QueueAccount& queue = queues_[id];
    if (action == Action::kPreempt) search.lenders = {id};
    const Usage& held = action == Action::kReclaim ? queue.allocated : nothing_;
    lines_[id]->enqueued.Walk(
        [&](GangShapeId shape) { return queues_.Allows(id, held, LeastOf(shape)) && !room().NeverFits(shape); },
        [&](GangId gang) {
          evicted = TryEvictingFor(gang, search);
          return evicted ? Then::kStop : Then::kSkipLine;
        });
    if (evicted) return true;
  }
  return false;
}

bool VolcanoDiscipline::TryEvictingFor(GangId id, Search& search) {
  if (entries_[id].evicted_others_at == now()) return false;
  if (!context().cluster.ShapeOf(gangs()[id].waiting.front()).pod->may_preempt) return false;
  const VolcanoQueueId own = entries_[id].queue;
  const Action action = search.action;
  const GangShapeId shape = gangs()[id].shape;
  // Even a search that fails reorders the change log, and so later tie-breaks, until the log has overflowed.
  const bool is_futile = search.hopeless.contains(shape) && !context().cluster.changes().Remembers(search.placed_at) &&
                         std::ranges::count(search.lenders, own) == 0;
  if (is_futile && !context().verify) return false;
  Trial trial(context().cluster);
  Eviction eviction{.claimant = id,
                    .action = action,
                    .trial = trial,
                    .needs = LeastOf(shape),
                    .own_queue_holds = queues_[own].allocated};
  const auto makes_room = [&](VolcanoQueueId lender) {
    return (action == Action::kPreempt || lender != own) && TakeFrom(lender, eviction);
  };
  const bool found = std::ranges::any_of(search.lenders, makes_room);
  Check(!is_futile || (!found && eviction.lacked_slots), "a search for victims that is left out would have failed");
  if (!found) {
    if (!eviction.lacked_slots) {
      search.placed_at = context().cluster.changes().end();
    } else if (std::ranges::count(search.lenders, own) == 0) {
      search.hopeless.insert(shape);
    }
    return false;
  }
  const std::vector<JobId> jobs = SpareTheNeedless(eviction);
  trial.UndoTo(0);
  entries_[id].evicted_others_at = now();
  const std::string message = action == Action::kPreempt ? fmt::format("Preempted by {}", gangs().NameOf(id))
                                                         : fmt::format("Reclaimed by the queue \"{}\" for {}",
                                                                       queues_[own].name, gangs().NameOf(id));
  for (const JobId job : jobs) context().calls.Requeue(job, message);
  Settle();
  TryTurn(id);
  search.hopeless.clear();
  search.placed_at = context().cluster.changes().end();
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
      eviction.lacked_slots = eviction.lacked_slots && LacksSlots(eviction.claimant);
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
    if (usage[r] > 0 && eviction.needs[r] > 0 && Exceeds(eviction.lender_holds[r], queues_.Deserved(lender, r))) {
      return true;
    }
  }
  return false;
}

// Returns the jobs that must go after all.
std::vector<JobId> VolcanoDiscipline::SpareTheNeedless(Eviction& eviction) {
  const VolcanoQueueId queue = entries_[eviction.claimant].queue;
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

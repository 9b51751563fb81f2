// Volcano's reclaim and preempt actions.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "models/core/check.h"
#include "sim/policy/disciplines/volcano/discipline.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kSystemPriority = 2'000'000'000;
constexpr double kShareTolerance = 1e-6;

// Pods of one gang that are evicted together.
struct Victim {
  std::vector<JobId> jobs;
  std::vector<PodId> pods;
};

// The parts in which a running gang may be taken: each job above its minimum, the newest first, and then the rest.
std::vector<Victim> SplitIntoVictims(const PolicyContext& context, const Gang& gang, bool keeps_minimum) {
  std::map<std::uint32_t, Victim, std::greater<>> by_age;
  for (const PodId pod : gang.placed) {
    const JobId job = context.cluster.pods()[pod].job;
    if (context.jobs[job].stage != JobStage::kActive) continue;
    Victim& victim = by_age.try_emplace(context.jobs[job].serial, Victim{.jobs = {job}}).first->second;
    victim.pods.push_back(pod);
  }
  std::vector<Victim> victims;
  Victim rest;
  std::size_t left = gang.placed.size() + gang.finished;
  for (auto& [serial, victim] : by_age) {
    if (left - victim.pods.size() >= gang.minimum) {
      left -= victim.pods.size();
      victims.push_back(std::move(victim));
    } else {
      rest.jobs.push_back(victim.jobs.front());
      rest.pods.insert(rest.pods.end(), victim.pods.begin(), victim.pods.end());
    }
  }
  if (!keeps_minimum && !rest.pods.empty()) victims.push_back(std::move(rest));
  return victims;
}

}  // namespace

// One gang's search for victims.
struct VolcanoDiscipline::Eviction {
  struct Taken {
    Victim victim;
    std::vector<Booking> bookings;
    Usage usage;
  };

  GangId claimant;
  Action action;
  bool heeds_budgets = false;
  bool was_hindered = false;  // By a budget.
  Usage needs;
  Usage own_queue_holds, lender_holds;  // Without the victims so far.
  std::vector<Taken> taken;
};

// One action's search, through all its claimants.
struct VolcanoDiscipline::Search {
  Action action;
  std::vector<QueueId> lenders;          // For preempt, the claimant's own queue.
  std::set<GangShapeId> short_of_slots;  // All that the lenders can give leaves too few slots for these.
};

void VolcanoDiscipline::OfferToPreempt(QueueId id) {
  const std::set<VictimRank>& running = lines_[id]->running;
  const auto lowest = std::ranges::find_if(running, [this](const VictimRank& rank) {
    const Gang& gang = gangs()[std::get<GangId>(rank)];
    return !scheduler_.gang_limits_preempt || gang.placed.size() + gang.finished > gang.minimum;
  });
  if (lowest == running.end()) return;
  for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
    const std::int32_t priority = gangs()[lines_[id]->enqueued.HeadOf(shape)].priority;
    const auto is_spared = [&](const VictimRank& rank) {
      return scheduler_.priority_limits_preempt && std::get<0>(rank) >= priority;
    };
    if (is_spared(*lowest) || futile_.Contains(id, shape)) continue;
    Usage held = queues_.Allocated(id);
    for (const VictimRank& rank : running) {
      if (is_spared(rank) || queues_.Allows(id, held, LeastOf(shape))) break;
      Add(held, entries_[std::get<GangId>(rank)].allocated, -1);
    }
    preemptors_.Offer(id, shape, held, LeastOf(shape));
  }
}

std::vector<QueueRank> VolcanoDiscipline::ClaimantsFor(Action action) {
  const bool reclaims = action == Action::kReclaim;
  if (!reclaims) {
    for (const QueueId id : futile_.Revive([this](GangId gang) { return entries_[gang].queue; })) {
      preemptors_.Touch(id);
    }
    preemptors_.Refresh([this](QueueId id) { OfferToPreempt(id); });
  }
  for (const auto& [shape, ids] : (reclaims ? within_share_ : preemptors_).allowed()) {
    if (room().NeverFits(shape)) continue;
    for (const QueueId id : ids) {
      if (!reclaims || queues_[id].reclaims) called_.Add(id);
    }
  }
  std::vector<QueueRank> claimants;
  called_.Take([&](QueueId id) { claimants.push_back(queues_.RankOf(id)); });
  std::ranges::sort(claimants);
  return claimants;
}

bool VolcanoDiscipline::IsWorthSearching(const Search& search, QueueId id, GangShapeId shape) {
  const bool reclaims = search.action == Action::kReclaim;
  if (reclaims ? search.short_of_slots.contains(shape) : futile_.Contains(id, shape)) return false;
  const bool is_allowed = reclaims ? queues_.Allows(id, LeastOf(shape)) : queues_.Allows(id, nothing_, LeastOf(shape));
  return is_allowed && !room().NeverFits(shape);
}

// Call it when no claimant has evicted anything.
void VolcanoDiscipline::VerifyPassedOver(const Search& search, const std::vector<QueueRank>& claimants) {
  for (const QueueId id : queues_.ids()) {
    if (!(search.action == Action::kReclaim ? queues_[id].reclaims : queues_[id].preempts)) continue;
    const bool was_asked = std::ranges::count(claimants, id, &QueueRank::id) > 0;
    for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
      if (room().NeverFits(shape) || (was_asked && IsWorthSearching(search, id, shape))) continue;
      VerifyFutile(lines_[id]->enqueued.HeadOf(shape), search);
    }
  }
}

// It counts slots afresh, under a probe, so that checking alters no later tie-break.
void VolcanoDiscipline::VerifyFutile(GangId claimant, Search search) {
  const QueueId own = entries_[claimant].queue;
  if (search.action == Action::kPreempt) search.lenders = {own};
  const PolicyContext& real = context();
  Eviction eviction = BeginEviction(claimant, search.action, BudgetSayIn(search.action));
  Probe probe(real.cluster);
  TakeVictims(search, eviction, [&](const Victim& victim) {
    for (const PodId pod : victim.pods) probe.Evict(pod);
    return false;
  });
  if (eviction.taken.empty() || !queues_.Allows(own, eviction.own_queue_holds, eviction.needs)) return;
  Slots slots(real.framework);
  GangRoom room(
      {real.cluster, real.framework, real.sampling, real.loop, real.calls, slots, real.catalog, real.jobs, real.config},
      gangs());
  Check(room.CannotFit(gangs()[claimant].shape), "a search for victims that is left out would have failed");
}

// An eviction makes Decide run again, so one is enough here.
bool VolcanoDiscipline::EvictForOne(Action action) {
  if (action == Action::kReclaim) Divide();
  if (action == Action::kPreempt && !scheduler_.priority_limits_preempt && !scheduler_.drf_limits_preempt) return false;
  const std::vector<QueueRank> claimants = ClaimantsFor(action);
  if (claimants.empty() && !context().verify) return false;
  Search search{.action = action};
  if (action == Action::kReclaim && queues_.limits()) search.lenders = queues_.Overused();
  if (action == Action::kReclaim && search.lenders.empty()) return false;
  bool evicted = false;
  for (const QueueRank& rank : claimants) {
    const QueueId id = rank.id;
    if (action == Action::kPreempt) search.lenders = {id};
    lines_[id]->enqueued.Walk([&](GangShapeId shape) { return IsWorthSearching(search, id, shape); },
                              [&](GangId gang) {
                                evicted = TryEvictingFor(gang, search, BudgetSayIn(action));
                                return evicted ? Then::kStop : Then::kSkipLine;
                              });
    if (evicted) return true;
    // What it was offered on may have been too generous, or the division may have fallen since.
    if (action == Action::kPreempt) preemptors_.Touch(id);
  }
  if (context().verify) VerifyPassedOver(search, claimants);
  return false;
}

BudgetSay VolcanoDiscipline::BudgetSayIn(Action action) const {
  if (context().cluster.budgets().empty()) return BudgetSay::kNone;
  return action == Action::kPreempt ? scheduler_.budgets_in_preempt : scheduler_.budgets_in_reclaim;
}

bool VolcanoDiscipline::TryEvictingFor(GangId id, Search& search, BudgetSay budgets) {
  if (entries_[id].evicted_others_at == now()) return false;
  if (!context().cluster.ShapeOf(gangs()[id].waiting.front()).pod->may_preempt) return false;
  const QueueId own = entries_[id].queue;
  const Action action = search.action;
  const GangShapeId shape = gangs()[id].shape;
  Trial trial(context().cluster);
  Eviction eviction = BeginEviction(id, action, budgets);
  bool lacked_slots = true;  // At every step, so that the placement was never asked.
  const bool found = TakeVictims(search, eviction, [&](const Victim& victim) {
    for (const PodId pod : victim.pods) trial.Evict(pod);
    if (PlaceTurn(id, eviction.own_queue_holds, trial) == Turn::kPlaced) return true;
    lacked_slots = lacked_slots && LacksSlots(id);
    return false;
  });
  const std::vector<JobId> jobs = found ? ReprieveVictims(eviction, trial) : std::vector<JobId>{};
  trial.UndoTo(0);
  if (!found && eviction.was_hindered) {
    waits_for_budget_ = budgets == BudgetSay::kVeto || waits_for_budget_;
    return budgets == BudgetSay::kFirstChoice && TryEvictingFor(id, search, BudgetSay::kNone);
  }
  if (!found) {
    if (lacked_slots && action == Action::kPreempt) futile_.Add(own, shape);
    if (lacked_slots && std::ranges::count(search.lenders, own) == 0) search.short_of_slots.insert(shape);
    return false;
  }
  entries_[id].evicted_others_at = now();
  const std::string message = action == Action::kPreempt ? fmt::format("Preempted by {}", gangs().NameOf(id))
                                                         : fmt::format("Reclaimed by the queue \"{}\" for {}",
                                                                       queues_[own].name, gangs().NameOf(id));
  for (const JobId job : jobs) context().calls.DeletePods(job, message);
  Settle();
  TryTurn(id);
  search.short_of_slots.clear();
  return !jobs.empty();
}

bool VolcanoDiscipline::IsProtected(GangId id) const {
  const JobTemplate& job = gangs().TemplateOf(id);
  if (job.is_per_node()) return true;
  return scheduler_.conformance && (job.namespace_name == "kube-system" || gangs()[id].priority >= kSystemPriority);
}

VolcanoDiscipline::Eviction VolcanoDiscipline::BeginEviction(GangId claimant, Action action, BudgetSay budgets) {
  return {.claimant = claimant,
          .action = action,
          .heeds_budgets = budgets != BudgetSay::kNone,
          .needs = LeastOf(gangs()[claimant].shape),
          .own_queue_holds = queues_.Allocated(entries_[claimant].queue)};
}

// Hands the lenders' victims in turn to `suffices`, which books each out, and stops when that returns true.
template <typename Suffices>
bool VolcanoDiscipline::TakeVictims(const Search& search, Eviction& eviction, Suffices suffices) {
  return std::ranges::any_of(search.lenders, [&](QueueId lender) {
    const bool may_lend = search.action == Action::kPreempt || lender != entries_[eviction.claimant].queue;
    return may_lend && TakeFrom(lender, eviction, suffices);
  });
}

template <typename Suffices>
bool VolcanoDiscipline::TakeFrom(QueueId id, Eviction& eviction, Suffices suffices) {
  const bool preempts = eviction.action == Action::kPreempt;
  const bool keeps_minimum = preempts ? scheduler_.gang_limits_preempt : scheduler_.gang_limits_reclaim;
  eviction.lender_holds = queues_.Allocated(id);
  for (const auto& [priority, age, gang] : lines_[id]->running) {
    if (preempts && scheduler_.priority_limits_preempt && priority >= gangs()[eviction.claimant].priority) break;
    if (!preempts && !IsAboveDeserved(id, eviction.needs, eviction)) break;
    if (gang == eviction.claimant || IsProtected(gang)) continue;
    Usage gang_keeps = entries_[gang].allocated;
    for (Victim& victim : SplitIntoVictims(context(), gangs()[gang], keeps_minimum)) {
      Eviction::Taken taken{.victim = std::move(victim)};
      queues_.resources().Measure(taken.victim.pods, taken.usage);
      Add(gang_keeps, taken.usage, -1);
      if (preempts ? !DrfAllows(gang_keeps, eviction) : !IsAboveDeserved(id, taken.usage, eviction)) break;
      NoteBookings(taken.victim.pods, taken.bookings);
      if (eviction.heeds_budgets && !BudgetsAllow(taken.bookings, eviction)) {
        eviction.was_hindered = true;
        break;
      }
      Add(preempts ? eviction.own_queue_holds : eviction.lender_holds, taken.usage, -1);
      if (suffices(eviction.taken.emplace_back(std::move(taken)).victim)) return true;
    }
  }
  return false;
}

// The pdb plugin is asked about one node at a time, and counts each budget afresh for each.
bool VolcanoDiscipline::BudgetsAllow(std::span<const Booking> victims, const Eviction& eviction) const {
  std::map<NodeId, std::vector<PodId>> by_node;
  for (const Booking& victim : victims) by_node[victim.spot.node].push_back(victim.pod);
  for (const Eviction::Taken& taken : eviction.taken) {
    for (const Booking& earlier : taken.bookings) {
      if (const auto node = by_node.find(earlier.spot.node); node != by_node.end()) node->second.push_back(earlier.pod);
    }
  }
  return std::ranges::all_of(
      by_node, [this](auto& node) { return context().cluster.budgets().PutViolatingFirst(node.second) == 0; });
}

bool VolcanoDiscipline::DrfAllows(const Usage& victim_keeps, const Eviction& eviction) {
  if (!scheduler_.drf_limits_preempt) return true;
  Usage claimed = entries_[eviction.claimant].allocated;
  Add(claimed, eviction.needs);
  return queues_.DominantShare(claimed) <= queues_.DominantShare(victim_keeps) + kShareTolerance;
}

// In some resource that both `usage` and the claimant take.
bool VolcanoDiscipline::IsAboveDeserved(QueueId lender, const Usage& usage, const Eviction& eviction) {
  for (std::size_t r = 0; r < usage.size(); ++r) {
    if (usage[r] > 0 && eviction.needs[r] > 0 && Exceeds(eviction.lender_holds[r], queues_.Deserved(lender, r))) {
      return true;
    }
  }
  return false;
}

// Returns the jobs that must go after all.
std::vector<JobId> VolcanoDiscipline::ReprieveVictims(Eviction& eviction, Trial& trial) {
  const QueueId queue = entries_[eviction.claimant].queue;
  std::vector<JobId> jobs;
  for (auto taken = eviction.taken.rbegin(); taken != eviction.taken.rend(); ++taken) {
    Usage with_it = eviction.own_queue_holds;
    if (eviction.action == Action::kPreempt) Add(with_it, taken->usage);
    if (queues_.Allows(queue, with_it, eviction.needs) && TryPutBack(taken->bookings, trial)) {
      eviction.own_queue_holds = std::move(with_it);
    } else {
      jobs.insert(jobs.end(), taken->victim.jobs.begin(), taken->victim.jobs.end());
    }
  }
  return jobs;
}

}  // namespace fakefleet

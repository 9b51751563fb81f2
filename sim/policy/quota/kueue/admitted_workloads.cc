#include "sim/policy/quota/kueue/admitted_workloads.h"

#include <algorithm>
#include <utility>

namespace fakefleet::kueue {
namespace {

using enum PreemptionRule;

// Whether it is the same flavor and resource as one that is wanted and that the preemptor's own quota cannot give.
bool IsContested(const Quota& quota, const Charges& wanted) {
  return std::ranges::any_of(wanted, [&](const Charge& each) {
    return each.quota->parent == quota.parent && each.amount > each.quota->Available();
  });
}

void Take(const Charges& charges) {
  for (const auto& [quota, amount] : charges) quota->Use(amount);
}

void GiveBack(const Charges& charges) {
  for (const auto& [quota, amount] : charges) quota->Use(-amount);
}

constexpr std::int64_t kAnyLevel = std::numeric_limits<std::int64_t>::min();

// The least that its cohort must have available for the charge to fit, if its queue first gives back `freed`.
std::int64_t LevelToFit(const Charge& charge, std::int64_t freed) {
  const std::int64_t more = charge.amount - freed;
  return more > charge.quota->ceiling - charge.quota->usage ? kNoLevel : more - charge.quota->UnusedGuarantee();
}

bool AreWithinNominal(const Charges& charges) {
  return std::ranges::all_of(charges, [](const Charge& each) { return each.amount <= each.quota->nominal; });
}

// Jobs of other queues may be taken if their priority is below a limit.
constexpr std::int64_t kNobody = std::numeric_limits<std::int64_t>::min();

std::int64_t LimitToReclaim(const QueuePreemption& rules, std::int32_t priority) {
  if (rules.reclaim_within_cohort == kNever) return kNobody;
  return rules.reclaim_within_cohort == kLowerPriority ? priority : std::numeric_limits<std::int64_t>::max();
}

std::int64_t LimitToBorrow(const QueuePreemption& rules, std::int32_t priority) {
  if (rules.reclaim_within_cohort == kNever || rules.borrow_within_cohort == kNever) return kNobody;
  return std::min<std::int64_t>(priority, std::int64_t{rules.max_priority_threshold.value_or(priority)} + 1);
}

}  // namespace

AdmittedWorkloads::AdmittedWorkloads(ClusterQueues& queues)
    : queues_(queues), by_queue_(queues.tree().size()), cohorts_(queues.tree().size()) {
  for (const QueueId cohort : IdsBelow<QueueId>(cohorts_.size())) {
    for (const QueueId queue : queues.tree().ChildrenOf(cohort)) {
      cohorts_[cohort].reclaims |= queues[queue].spec->preemption.reclaim_within_cohort != kNever;
    }
  }
}

bool AdmittedWorkloads::Expect(WorkloadInfo info) {
  Cohort& cohort = cohorts_[queues_[info.queue].cohort];
  if (!cohort.reclaims || info.priority >= cohort.lowest_priority) return false;
  cohort.lowest_priority = info.priority;
  return true;
}

void AdmittedWorkloads::Add(GangId id, WorkloadInfo info) {
  Held& held = held_.Reach(id);
  held.info = info;
  const Order order{info.priority, -++admissions_};
  const Queue& queue = queues_[info.queue];
  const auto rank = [&](Ranking& ranking) { return ranking.emplace_hint(ranking.begin(), order, id); };
  if (queue.spec->preemption.within_queue != kNever) held.in_queue = rank(by_queue_[info.queue]);
  if (Cohort& cohort = cohorts_[queue.cohort]; cohort.reclaims) held.in_cohort = rank(cohort.admitted);
}

bool AdmittedWorkloads::Recharge(GangId id, const Charges& charges) {
  Charges& before = held_[id].charges;
  if (before == charges) return false;
  const bool held_some = !before.empty();
  GiveBack(before);
  before = charges;
  Take(charges);
  return held_some;
}

void AdmittedWorkloads::Remove(GangId id) {
  Recharge(id, {});
  Held& held = held_[id];
  const QueueId queue = held.info.queue;
  if (const auto entry = std::exchange(held.in_queue, std::nullopt)) by_queue_[queue].erase(*entry);
  if (const auto entry = std::exchange(held.in_cohort, std::nullopt))
    cohorts_[queues_[queue].cohort].admitted.erase(*entry);
}

bool AdmittedWorkloads::Holds(GangId id, const Charges& wanted, QueueId queue) const {
  if (Index(id) >= held_.size()) return false;
  const bool is_own = held_[id].info.queue == queue;
  return std::ranges::any_of(held_[id].charges, [&](const Charge& each) {
    return IsContested(*each.quota, wanted) && (is_own || each.quota->usage > each.quota->nominal);
  });
}

template <typename Visit>
void AdmittedWorkloads::ForEachCandidateInQueue(WorkloadInfo preemptor, Visit visit) const {
  const PreemptionRule rule = queues_[preemptor.queue].spec->preemption.within_queue;
  for (const auto& [order, id] : by_queue_[preemptor.queue]) {
    const bool is_lower = order.first < preemptor.priority;
    if (!is_lower && (rule == kLowerPriority || order.first > preemptor.priority)) return;
    if ((is_lower || held_[id].info.arrival > preemptor.arrival) && !visit(id)) return;
  }
}

AdmittedWorkloads::Ranking::const_iterator AdmittedWorkloads::NextBorrower(QueueId queue, const Charges& wanted,
                                                                           std::int64_t limit,
                                                                           Ranking::const_iterator from) const {
  const auto end = cohorts_[queues_[queue].cohort].admitted.end();
  if (Fit(wanted)) return end;
  for (; from != end && from->first.first < limit; ++from) {
    if (held_[from->second].info.queue != queue && Holds(from->second, wanted, queue)) return from;
  }
  return end;
}

std::vector<GangId> AdmittedWorkloads::MinimalPreemptions(QueueId queue, const Charges& charges, std::int64_t limit,
                                                          const std::vector<GangId>& own, bool may_borrow) {
  const auto fits = [&] { return Fit(charges) && (may_borrow || !WouldBorrow(charges)); };
  const Ranking& others = cohorts_[queues_[queue].cohort].admitted;
  std::vector<GangId> victims;
  const auto take = [&](GangId id) {
    GiveBack(held_[id].charges);
    victims.push_back(id);
  };
  for (auto other = others.begin(); (other = NextBorrower(queue, charges, limit, other)) != others.end(); ++other) {
    take(other->second);
  }
  for (const GangId id : own) {
    if (fits()) break;
    take(id);
  }
  const bool found = fits();
  for (std::size_t i = victims.size(); found && i-- > 0;) {
    Take(held_[victims[i]].charges);
    if (fits()) {
      victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(i));
    } else {
      GiveBack(held_[victims[i]].charges);
    }
  }
  for (const GangId id : victims) Take(held_[id].charges);
  if (!found) victims.clear();
  return victims;
}

std::vector<GangId> AdmittedWorkloads::VictimsFor(WorkloadInfo preemptor, const Charges& charges) {
  const QueuePreemption& rules = queues_[preemptor.queue].spec->preemption;
  const bool borrows_by_force = rules.borrow_within_cohort != kNever;
  if (!borrows_by_force && !AreWithinNominal(charges)) return {};
  const QueueId queue = preemptor.queue;
  std::vector<GangId> own;
  ForEachCandidateInQueue(preemptor, [&](GangId id) {
    if (Holds(id, charges, queue)) own.push_back(id);
    return true;
  });
  if (own.empty() && !borrows_by_force && WouldBorrow(charges)) return {};
  std::vector<GangId> victims;
  if (borrows_by_force) {
    victims = MinimalPreemptions(queue, charges, LimitToBorrow(rules, preemptor.priority), own, /*may_borrow=*/true);
  }
  const bool is_below_nominal = std::ranges::all_of(charges, [](const Charge& each) {
    return each.amount <= each.quota->Available() || each.quota->usage < each.quota->nominal;
  });
  const Ranking& others = cohorts_[queues_[queue].cohort].admitted;
  const std::int64_t limit = LimitToReclaim(rules, preemptor.priority);
  if (victims.empty() && is_below_nominal && NextBorrower(queue, charges, limit, others.begin()) != others.end()) {
    victims = MinimalPreemptions(queue, charges, limit, own, /*may_borrow=*/false);
  }
  return victims.empty() ? MinimalPreemptions(queue, charges, kNobody, own, /*may_borrow=*/true) : victims;
}

std::span<const std::int64_t> AdmittedWorkloads::LevelsToAdmit(WorkloadInfo preemptor, const Charges& charges) const {
  const Queue& queue = queues_[preemptor.queue];
  const QueuePreemption& rules = queue.spec->preemption;
  std::vector<std::int64_t>& freed = levels_;  // By all the victims that its own queue could give.
  freed.assign(charges.size(), 0);
  bool has_enough = false;
  if (rules.borrow_within_cohort != kNever || AreWithinNominal(charges)) {
    ForEachCandidateInQueue(preemptor, [&](GangId id) {
      has_enough = true;
      for (std::size_t i = 0; i < charges.size(); ++i) {
        const auto held = std::ranges::find(held_[id].charges, charges[i].quota, &Charge::quota);
        if (held != held_[id].charges.end()) freed[i] += held->amount;
        has_enough &= freed[i] >= charges[i].amount;
      }
      return !has_enough;
    });
  }
  const std::int32_t lowest = cohorts_[queue.cohort].lowest_priority;
  bool may_reclaim = lowest < LimitToReclaim(rules, preemptor.priority);
  for (std::size_t i = 0; i < charges.size(); ++i) {
    may_reclaim &= charges[i].quota->usage - freed[i] + charges[i].amount <= charges[i].quota->nominal;
  }
  const bool takes_from_others = may_reclaim || lowest < LimitToBorrow(rules, preemptor.priority);
  for (std::size_t i = 0; i < charges.size(); ++i) {
    const std::int64_t level = LevelToFit(charges[i], freed[i]);
    const bool is_met = has_enough || (level != kNoLevel && (takes_from_others || freed[i] >= charges[i].amount));
    levels_[i] = is_met ? kAnyLevel : level;
  }
  return levels_;
}

}  // namespace fakefleet::kueue

#include "sim/policy/quota/kueue/admitted_workloads.h"

#include <algorithm>
#include <utility>

namespace fakefleet::kueue {
namespace {

using enum PreemptionRule;

// Whether it is the same flavor and resource as one that is wanted and that the preemptor's own quota cannot give.
bool IsContested(const Quota& quota, const Charges& wanted) {
  return std::ranges::any_of(wanted, [&](const Charge& each) {
    return each.quota->pool == quota.pool && each.amount > each.quota->Available();
  });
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

Admissions::Admissions(QuotaBooks& books) : books_(books), by_queue_(books.size()), cohorts_(books.cohorts()) {
  for (std::size_t queue = 0; queue < books.size(); ++queue) {
    cohorts_[books[queue].cohort].reclaims |= books[queue].spec->preemption.reclaim_within_cohort != kNever;
  }
}

bool Admissions::Expect(Standing standing) {
  Cohort& cohort = cohorts_[books_[standing.queue].cohort];
  if (!cohort.reclaims || standing.priority >= cohort.lowest_priority) return false;
  cohort.lowest_priority = standing.priority;
  return true;
}

void Admissions::Add(GangId id, Standing standing) {
  Held& held = held_.Reach(id);
  held.standing = standing;
  const Order order{standing.priority, -++admitted_};
  const QueueBooks& queue = books_[standing.queue];
  const auto rank = [&](Ranking& ranking) { return ranking.emplace_hint(ranking.begin(), order, id); };
  if (queue.spec->preemption.within_queue != kNever) held.in_queue = rank(by_queue_[standing.queue]);
  if (Cohort& cohort = cohorts_[queue.cohort]; cohort.reclaims) held.in_cohort = rank(cohort.admitted);
}

bool Admissions::Recharge(GangId id, const Charges& charges) {
  Charges& before = held_[id].charges;
  if (before == charges) return false;
  const bool held_some = !before.empty();
  GiveBack(before);
  before = charges;
  Take(charges);
  return held_some;
}

void Admissions::Remove(GangId id) {
  Recharge(id, {});
  Held& held = held_[id];
  const std::size_t queue = held.standing.queue;
  if (const auto entry = std::exchange(held.in_queue, std::nullopt)) by_queue_[queue].erase(*entry);
  if (const auto entry = std::exchange(held.in_cohort, std::nullopt))
    cohorts_[books_[queue].cohort].admitted.erase(*entry);
}

bool Admissions::Holds(GangId id, const Charges& wanted, bool only_borrowed) const {
  return std::ranges::any_of(held_[id].charges, [&](const Charge& each) {
    return IsContested(*each.quota, wanted) && (!only_borrowed || each.quota->usage > each.quota->nominal);
  });
}

template <typename Visit>
void Admissions::ForEachOutranked(Standing preemptor, Visit visit) const {
  const PreemptionRule rule = books_[preemptor.queue].spec->preemption.within_queue;
  for (const auto& [order, id] : by_queue_[preemptor.queue]) {
    const bool is_lower = order.first < preemptor.priority;
    if (!is_lower && (rule == kLowerPriority || order.first > preemptor.priority)) return;
    if ((is_lower || held_[id].standing.arrival > preemptor.arrival) && !visit(id)) return;
  }
}

Admissions::Ranking::const_iterator Admissions::NextBorrower(std::size_t queue, const Charges& wanted,
                                                             std::int64_t limit, Ranking::const_iterator from) const {
  const auto end = cohorts_[books_[queue].cohort].admitted.end();
  if (Fit(wanted)) return end;
  for (; from != end && from->first.first < limit; ++from) {
    if (held_[from->second].standing.queue != queue && Holds(from->second, wanted, true)) return from;
  }
  return end;
}

std::vector<GangId> Admissions::Fewest(std::size_t queue, const Charges& charges, std::int64_t limit,
                                       const std::vector<GangId>& own, bool may_borrow) {
  const auto fits = [&] { return Fit(charges) && (may_borrow || !WouldBorrow(charges)); };
  const Ranking& others = cohorts_[books_[queue].cohort].admitted;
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

std::vector<GangId> Admissions::VictimsFor(Standing preemptor, const Charges& charges) {
  const QueuePreemption& rules = books_[preemptor.queue].spec->preemption;
  const bool borrows_by_force = rules.borrow_within_cohort != kNever;
  if (!borrows_by_force && !AreWithinNominal(charges)) return {};
  const std::size_t queue = preemptor.queue;
  std::vector<GangId> own;
  ForEachOutranked(preemptor, [&](GangId id) {
    if (Holds(id, charges, false)) own.push_back(id);
    return true;
  });
  if (own.empty() && !borrows_by_force && WouldBorrow(charges)) return {};
  std::vector<GangId> victims;
  if (borrows_by_force) {
    victims = Fewest(queue, charges, LimitToBorrow(rules, preemptor.priority), own, /*may_borrow=*/true);
  }
  const bool is_below_nominal = std::ranges::all_of(charges, [](const Charge& each) {
    return each.amount <= each.quota->Available() || each.quota->usage < each.quota->nominal;
  });
  const Ranking& others = cohorts_[books_[queue].cohort].admitted;
  const std::int64_t limit = LimitToReclaim(rules, preemptor.priority);
  if (victims.empty() && is_below_nominal && NextBorrower(queue, charges, limit, others.begin()) != others.end()) {
    victims = Fewest(queue, charges, limit, own, /*may_borrow=*/false);
  }
  return victims.empty() ? Fewest(queue, charges, kNobody, own, /*may_borrow=*/true) : victims;
}

std::span<const std::int64_t> Admissions::LevelsToPreempt(Standing preemptor, const Charges& charges) const {
  const QueueBooks& queue = books_[preemptor.queue];
  const QueuePreemption& rules = queue.spec->preemption;
  std::vector<std::int64_t>& freed = levels_;  // By all the victims that its own queue could give.
  freed.assign(charges.size(), 0);
  bool has_enough = false;
  if (rules.borrow_within_cohort != kNever || AreWithinNominal(charges)) {
    ForEachOutranked(preemptor, [&](GangId id) {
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

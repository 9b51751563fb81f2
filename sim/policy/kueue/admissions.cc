#include "sim/policy/kueue/admissions.h"

#include <algorithm>

namespace fakefleet::kueue {
namespace {

using enum PreemptionRule;

// Whether it is the same flavor and resource as one that is wanted and that the preemptor's own quota cannot give.
bool IsContested(const Quota& quota, const Charges& wanted) {
  return std::ranges::any_of(wanted, [&](const Charge& each) {
    return each.quota->pool == quota.pool && each.amount > each.quota->Available();
  });
}

}  // namespace

void Admissions::Add(GangId id, Standing standing) {
  Held& held = held_.Reach(id);
  held.standing = standing;
  held.order = {standing.priority, -++admitted_};
  by_queue_[standing.queue].emplace(held.order, id);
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
  by_queue_[held_[id].standing.queue].erase(held_[id].order);
}

bool Admissions::Holds(GangId id, const Charges& wanted, bool only_borrowed) const {
  return std::ranges::any_of(held_[id].charges, [&](const Charge& each) {
    return IsContested(*each.quota, wanted) && (!only_borrowed || each.quota->usage > each.quota->nominal);
  });
}

bool Admissions::Borrows(std::size_t queue, const Charges& wanted) const {
  for (const std::vector<FlavorBooks>& group : books_[queue].groups) {
    for (const FlavorBooks& flavor : group) {
      for (const Quota& quota : flavor.quotas) {
        if (quota.usage > quota.nominal && IsContested(quota, wanted)) return true;
      }
    }
  }
  return false;
}

std::vector<GangId> Admissions::OwnCandidates(Standing preemptor, const Charges& charges) const {
  const PreemptionRule rule = books_[preemptor.queue].spec->preemption.within_queue;
  std::vector<GangId> candidates;
  if (rule == kNever) return candidates;
  for (const auto& [order, id] : by_queue_[preemptor.queue]) {
    const bool is_lower = order.first < preemptor.priority;
    if (!is_lower && (rule == kLowerPriority || order.first > preemptor.priority)) break;
    if ((is_lower || held_[id].standing.arrival > preemptor.arrival) && Holds(id, charges, false)) {
      candidates.push_back(id);
    }
  }
  return candidates;
}

std::vector<GangId> Admissions::CohortCandidates(Standing preemptor, const Charges& charges) const {
  const PreemptionRule rule = books_[preemptor.queue].spec->preemption.reclaim_within_cohort;
  std::vector<GangId> candidates;
  if (rule == kNever) return candidates;
  for (const std::size_t queue : books_.CohortOf(preemptor.queue)) {
    if (queue == preemptor.queue || !Borrows(queue, charges)) continue;
    for (const auto& [order, id] : by_queue_[queue]) {
      if (rule == kLowerPriority && order.first >= preemptor.priority) break;
      if (Holds(id, charges, true)) candidates.push_back(id);
    }
  }
  std::ranges::sort(candidates, {}, [this](GangId id) { return held_[id].order; });
  return candidates;
}

std::vector<GangId> Admissions::Fewest(std::size_t queue, const Charges& charges, std::vector<GangId> others,
                                       const std::vector<GangId>& own, bool may_borrow) {
  const auto fits = [&] { return Fit(charges) && (may_borrow || !WouldBorrow(charges)); };
  others.insert(others.end(), own.begin(), own.end());
  std::vector<GangId> victims;
  for (const GangId id : others) {
    if (fits()) break;
    if (held_[id].standing.queue != queue && !Holds(id, charges, true)) continue;
    GiveBack(held_[id].charges);
    victims.push_back(id);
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
  const auto is_within_nominal = [](const Charge& each) { return each.amount <= each.quota->nominal; };
  if (!borrows_by_force && !std::ranges::all_of(charges, is_within_nominal)) return {};
  const std::vector<GangId> own = OwnCandidates(preemptor, charges);
  if (own.empty() && !borrows_by_force && WouldBorrow(charges)) return {};
  const std::vector<GangId> others = CohortCandidates(preemptor, charges);
  std::vector<GangId> victims;
  if (borrows_by_force) {
    std::vector<GangId> lower = others;
    std::erase_if(lower, [&](GangId id) {
      const std::int32_t priority = held_[id].standing.priority;
      return priority >= preemptor.priority || priority > rules.max_priority_threshold.value_or(priority);
    });
    victims = Fewest(preemptor.queue, charges, std::move(lower), own, /*may_borrow=*/true);
  }
  const bool is_below_nominal = std::ranges::all_of(charges, [](const Charge& each) {
    return each.amount <= each.quota->Available() || each.quota->usage < each.quota->nominal;
  });
  if (victims.empty() && !others.empty() && is_below_nominal) {
    victims = Fewest(preemptor.queue, charges, others, own, /*may_borrow=*/false);
  }
  return victims.empty() ? Fewest(preemptor.queue, charges, {}, own, /*may_borrow=*/true) : victims;
}

}  // namespace fakefleet::kueue

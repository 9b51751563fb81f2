#include "sim/policy/quota/kueue/cohort_need.h"

#include <algorithm>

namespace fakefleet::kueue {

bool Prospect::Assign(const Line& line, Standing standing, const ClusterQueue& spec, const Admissions& admissions,
                      std::uint64_t round) {
  terms_.clear();
  avoids_borrowing_ = spec.tries_next_flavor_before_borrowing;
  for (const std::vector<Option>& group : line.options.groups) {
    const std::size_t before = terms_.size();
    for (const Option& option : group) {
      if (option.passed_over_in == round) continue;
      const std::span<const std::int64_t> to_preempt = admissions.LevelsToPreempt(standing, option.charges);
      if (std::ranges::find(to_preempt, kNoLevel) != to_preempt.end()) continue;
      const bool borrows = WouldBorrow(option.charges);
      for (std::size_t i = 0; i < option.charges.size(); ++i) {
        const Charge& charge = option.charges[i];
        terms_.push_back({.to_fit = LevelToFit(charge),
                          .to_preempt = to_preempt[i],
                          .pool = charge.quota->pool,
                          .borrows = borrows});
      }
      terms_.back().ends_option = true;
    }
    if (terms_.size() == before) return false;
    terms_.back().ends_group = true;
  }
  return true;
}

Prospect::Outlook Prospect::Look() const {
  Outlook outlook;
  bool option_fits = true, option_is_possible = true;
  bool group_fits = false, group_is_possible = false, group_borrows = false;
  for (const Term& term : terms_) {
    option_fits &= *term.pool >= term.to_fit;
    option_is_possible &= *term.pool >= term.to_preempt;
    if (!term.ends_option) continue;
    if (option_fits && (!group_fits || (avoids_borrowing_ && group_borrows))) group_borrows = term.borrows;
    group_fits |= option_fits;
    group_is_possible |= option_is_possible;
    outlook.may_preempt |= option_is_possible && !option_fits;
    option_fits = option_is_possible = true;
    if (!term.ends_group) continue;
    if (!group_is_possible) return {.is_possible = false, .fits = false};
    outlook.fits &= group_fits;
    outlook.would_borrow |= group_borrows;
    group_fits = group_is_possible = group_borrows = false;
  }
  return outlook;
}

bool Prospect::Covers(const Prospect& other) const {
  return terms_.empty() || std::ranges::equal(terms_, other.terms_, [](const Term& mine, const Term& theirs) {
           return mine.pool == theirs.pool && mine.ends_option == theirs.ends_option &&
                  mine.ends_group == theirs.ends_group && mine.to_fit <= theirs.to_preempt;
         });
}

}  // namespace fakefleet::kueue

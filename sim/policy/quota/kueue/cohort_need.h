#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "sim/policy/quota/kueue/pending_workloads.h"

namespace fakefleet::kueue {

// What a job needs of its cohort's pools, given its own queue's books. It stays true until those change, and jobs of
// different queues that need the same have equal ones.
class Prospect {
 public:
  // Returns false if no level of the pools would do. Options that lacked room in this round are left out.
  bool Assign(const Line& line, Standing standing, const ClusterQueue& spec, const Admissions& admissions,
              std::uint64_t round);
  void Clear() {
    terms_.clear();
    avoids_borrowing_ = false;
  }

  struct Outlook {
    bool is_possible = true;    // If not, it cannot be admitted.
    bool fits = true;           // Each group has an option that fits.
    bool may_preempt = false;   // Some option does not fit, and preemption might make it.
    bool would_borrow = false;  // Of the options that it would take, if it fits and may not preempt.
  };
  // At the pools' present levels.
  [[nodiscard]] Outlook Look() const;
  // True only if this fits at all levels at which the other is possible.
  [[nodiscard]] bool Covers(const Prospect& other) const;

  auto operator<=>(const Prospect&) const = default;

 private:
  // One charge of one option.
  struct Term {
    std::int64_t to_fit = 0, to_preempt = 0;  // The least levels of the pool.
    const std::int64_t* pool = nullptr;
    bool borrows = false, ends_option = false, ends_group = false;
    auto operator<=>(const Term&) const = default;
  };

  std::vector<Term> terms_;
  bool avoids_borrowing_ = false;
};

}  // namespace fakefleet::kueue

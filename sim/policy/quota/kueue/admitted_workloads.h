#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/policy/gangs/gang_table.h"
#include "sim/policy/quota/kueue/cluster_queues.h"

namespace fakefleet::kueue {

// A job's standing in its queue.
struct Standing {
  std::size_t queue = 0;
  std::int32_t priority = 0;
  std::uint32_t arrival = 0;
};

// The quota that admitted jobs hold, and which of them a waiting job may evict.
class Admissions {
 public:
  // It must outlive this.
  explicit Admissions(QuotaBooks& books);

  // Call it for each job before it waits. Returns whether its priority is the lowest yet in a cohort where that changes
  // what LevelsToPreempt says.
  bool Expect(Standing standing);
  void Add(GangId id, Standing standing);
  // Returns whether that may have freed some quota.
  bool Recharge(GangId id, const Charges& charges);
  void Remove(GangId id);

  // Jobs whose eviction lets the charges fit, none of them needlessly. Empty if the rules allow no such set.
  std::vector<GangId> VictimsFor(Standing preemptor, const Charges& charges);
  // For each charge, a level of its pool below which the charges neither fit nor find victims. It depends on no other
  // queue's books. The result lasts until the next call.
  std::span<const std::int64_t> LevelsToPreempt(Standing preemptor, const Charges& charges) const;
  // Whether an admitted job holds some of what is wanted and not to be had.
  [[nodiscard]] bool Holds(GangId id, const Charges& wanted, bool only_borrowed) const;

 private:
  using Order = std::pair<std::int32_t, std::int64_t>;  // Lower priority first, then the more recently admitted.
  using Ranking = std::map<Order, GangId>;
  struct Held {
    Standing standing;
    std::optional<Ranking::iterator> in_queue, in_cohort;
    Charges charges;
  };
  struct Cohort {
    bool reclaims = false;
    Ranking admitted;  // Kept only if some queue reclaims.
    std::int32_t lowest_priority = std::numeric_limits<std::int32_t>::max();
  };

  // Calls `bool visit(GangId)` on the jobs of its own queue that the preemptor goes before, until that returns false.
  template <typename Visit>
  void ForEachOutranked(Standing preemptor, Visit visit) const;
  // The first job from `from` on, of another queue and a priority below `limit`, that has borrowed what is wanted.
  [[nodiscard]] Ranking::const_iterator NextBorrower(std::size_t queue, const Charges& wanted, std::int64_t limit,
                                                     Ranking::const_iterator from) const;
  std::vector<GangId> Fewest(std::size_t queue, const Charges& charges, std::int64_t limit,
                             const std::vector<GangId>& own, bool may_borrow);

  QuotaBooks& books_;
  IdVector<GangId, Held> held_;
  std::vector<Ranking> by_queue_;  // Kept only for queues that preempt their own.
  std::vector<Cohort> cohorts_;
  mutable std::vector<std::int64_t> levels_;
  std::int64_t admitted_ = 0;
};

}  // namespace fakefleet::kueue

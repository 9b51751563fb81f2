#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/policy/gangs/gang_table.h"
#include "sim/policy/kueue/quota_books.h"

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
  explicit Admissions(QuotaBooks& books) : books_(books), by_queue_(books.size()) {}

  void Add(GangId id, Standing standing);
  // Returns whether that may have freed some quota.
  bool Recharge(GangId id, const Charges& charges);
  void Remove(GangId id);

  // Jobs whose eviction lets the charges fit, none of them needlessly. Empty if the rules allow no such set.
  std::vector<GangId> VictimsFor(Standing preemptor, const Charges& charges);

 private:
  using Order = std::pair<std::int32_t, std::int64_t>;  // Lower priority first, then the more recently admitted.
  struct Held {
    Standing standing;
    Order order;
    Charges charges;
  };

  [[nodiscard]] std::vector<GangId> OwnCandidates(Standing preemptor, const Charges& charges) const;
  [[nodiscard]] std::vector<GangId> CohortCandidates(Standing preemptor, const Charges& charges) const;
  [[nodiscard]] bool Holds(GangId id, const Charges& wanted, bool only_borrowed) const;
  [[nodiscard]] bool Borrows(std::size_t queue, const Charges& wanted) const;
  std::vector<GangId> Fewest(std::size_t queue, const Charges& charges, std::vector<GangId> others,
                             const std::vector<GangId>& own, bool may_borrow);

  QuotaBooks& books_;
  IdVector<GangId, Held> held_;
  std::vector<std::map<Order, GangId>> by_queue_;
  std::int64_t admitted_ = 0;
};

}  // namespace fakefleet::kueue

#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// A place in a discipline's order. The least goes first.
struct Rank {
  double key = 0, tier = 0;
  std::int64_t tie = 0;
  auto operator<=>(const Rank&) const = default;
};

// A running gang's rank now, and by how much its key falls in each tick.
struct Trend {
  Rank rank;
  double rate = 0;
};

// Running gangs in order of rank. Gangs whose keys fall at one rate never pass each other, so each rate has a lane of
// its own, and the passing of time costs nothing.
class RunningOrder {
 public:
  // The gang must not be here already.
  void Insert(GangId id, Trend trend, SimTime now);
  // Does nothing if the gang is not here.
  void Erase(GangId id);

  // The gang that comes last; kNo if there is none.
  [[nodiscard]] GangId Back(SimTime now) const;
  // Requires a gang that is here.
  [[nodiscard]] double RateOf(GangId id) const { return places_[id]->lane->first; }

 private:
  using Lane = std::multimap<Rank, GangId>;  // By the rank that each would have had at time 0.
  using Lanes = std::map<double, Lane>;
  struct Place {
    Lanes::iterator lane;
    Lane::iterator entry;
  };

  Lanes lanes_;
  std::vector<Lane::node_type> unused_;  // A hand-out may take hundreds off the back, and put nearly all of them back.
  IdVector<GangId, std::optional<Place>> places_;
};

}  // namespace fakefleet

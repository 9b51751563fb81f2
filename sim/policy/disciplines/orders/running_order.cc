#include "sim/policy/disciplines/orders/running_order.h"

#include <utility>

namespace fakefleet {
namespace {

Rank After(Rank rank, double rate, Duration time) {
  rank.key -= rate * static_cast<double>(time.count());
  return rank;
}

}  // namespace

void RunningOrder::Insert(GangId id, Trend trend, SimTime now) {
  const auto lane = lanes_.try_emplace(trend.rate).first;
  Lane& gangs = lane->second;
  const Rank rank = After(trend.rank, trend.rate, -now.since_start);
  if (unused_.empty()) {
    places_.Reach(id) = Place{lane, gangs.emplace_hint(gangs.end(), rank, id)};
    return;
  }
  unused_.back().key() = rank;
  unused_.back().mapped() = id;
  places_.Reach(id) = Place{lane, gangs.insert(gangs.end(), std::move(unused_.back()))};
  unused_.pop_back();
}

void RunningOrder::Erase(GangId id) {
  const std::optional<Place> place = std::exchange(places_.Reach(id), std::nullopt);
  if (!place) return;
  unused_.push_back(place->lane->second.extract(place->entry));
  if (place->lane->second.empty()) lanes_.erase(place->lane);
}

GangId RunningOrder::Back(SimTime now) const {
  GangId back = kNo<GangId>;
  Rank last;
  for (const auto& [rate, lane] : lanes_) {
    const auto& [at_start, id] = *lane.rbegin();
    if (const Rank rank = After(at_start, rate, now.since_start); back == kNo<GangId> || rank > last) {
      last = rank;
      back = id;
    }
  }
  return back;
}

}  // namespace fakefleet

#include "sim/policy/disciplines/orders/displacing_discipline.h"

#include <algorithm>
#include <ranges>

namespace fakefleet {

DisplacingDiscipline::DisplacingDiscipline(const PolicyContext& context, Placement& placement)
    : OrderDiscipline(context, placement), lines_(gangs()), shortfalls_(context.slots, gangs()) {}

void DisplacingDiscipline::OnNodeFreed(NodeId node) {
  OrderDiscipline::OnNodeFreed(node);
  if (!lines_.empty()) shortfalls_.NoteFreed(node);
}

void DisplacingDiscipline::Dequeue(GangId id) {
  lines_.Erase(id);
  shortfalls_.Forget(id);
}

void DisplacingDiscipline::OnRunning(GangId id) {
  if (!IsPinned(id)) running_.Insert(id, RunningTrend(id), now());
}

void DisplacingDiscipline::Rerank(GangId id) {
  running_.Erase(id);
  DisplacingDiscipline::OnRunning(id);
  if (gangs()[id].shape != kNo<GangShapeId>) {
    Dequeue(id);
    Enqueue(id);
  }
  if (lines_.empty()) return;
  for (const PodId pod : gangs()[id].placed) shortfalls_.NoteFreed(context().cluster.pods()[pod].node);
}

void DisplacingDiscipline::Decide() {
  Trial trial(context().cluster);
  lines_.Walk([](GangShapeId) { return true; }, [&](GangId id) { return Plan(id, trial); });
  for (const auto& candidate : std::views::reverse(candidates_)) {
    running_.Insert(candidate.id, RunningTrend(candidate.id), now());
    if (candidate.is_out) displaced_.push_back(candidate.id);
  }
  candidates_.clear();
  bookings_.clear();
  CarryOut(trial);
}

Then DisplacingDiscipline::Plan(GangId id, Trial& trial) {
  const Gang& gang = gangs()[id];
  const bool is_displaced = !gang.placed.empty() && context().cluster.pods()[gang.placed.front()].node == kNo<NodeId>;
  if (is_displaced) return Then::kNext;
  if (shortfalls_.IsStillShort(id, [&](PodId pod) { return GivesWay(pod, id); })) return Then::kSkipLine;
  if (!TryPlace(id, trial) && (room().NeverFits(gang.shape) || !TryDisplace(id, trial))) return Then::kSkipLine;
  starting_.push_back(id);
  return Then::kNext;
}

bool DisplacingDiscipline::TryDisplace(GangId id, Trial& trial) {
  const GangShapeId shape = gangs()[id].shape;
  const std::size_t mark = trial.mark();
  taken_out_.clear();
  for (std::size_t index = 0; HasCandidate(index, id); ++index) {
    Candidate& candidate = candidates_[index];
    // A gang that is placing its later members must keep the earlier ones.
    const bool is_growing = candidate.id == id ||
                            (!gangs()[candidate.id].waiting.empty() && std::ranges::count(starting_, candidate.id) > 0);
    if (candidate.is_out || is_growing) continue;
    Evict(candidate.id, trial);
    taken_out_.push_back(index);
    if (room().CannotFit(shape) || !TryPlace(id, trial)) continue;
    for (const std::size_t out : taken_out_) candidates_[out].is_out = true;
    Reprieve(index + 1, trial);
    return true;
  }
  if (!room().WaitsForPods(shape)) shortfalls_.NoteFailure(id);
  trial.UndoTo(mark);
  return false;
}

// Whether the waiting gang outranks more than `index` running ones.
bool DisplacingDiscipline::HasCandidate(std::size_t index, GangId waiting) {
  if (index < candidates_.size()) return Outranks(waiting, candidates_[index].rank);
  for (GangId id = running_.Back(now()); id != kNo<GangId>; id = running_.Back(now())) {
    const Trend trend = RunningTrend(id);
    if (trend.rate != running_.RateOf(id)) {
      running_.Erase(id);
      running_.Insert(id, trend, now());
      continue;
    }
    if (!Outranks(waiting, trend.rank)) return false;
    running_.Erase(id);
    const std::vector<PodId>& pods = gangs()[id].placed;
    candidates_.push_back({.id = id, .rank = trend.rank, .first_booking = bookings_.size(), .bookings = pods.size()});
    NoteBookings(pods, bookings_);
    return true;
  }
  return false;
}

// Of that many candidates, puts back those whose room is still there, the foremost first.
void DisplacingDiscipline::Reprieve(std::size_t candidates, Trial& trial) {
  while (candidates > 0) {
    Candidate& candidate = candidates_[--candidates];
    if (!candidate.is_out) continue;
    const std::span<const Booking> bookings = std::span(bookings_).subspan(candidate.first_booking, candidate.bookings);
    candidate.is_out = !TryPutBack(bookings, trial);
    if (!candidate.is_out) continue;
    for (const Booking& booking : bookings) shortfalls_.NoteFreed(booking.spot.node);
  }
}

bool DisplacingDiscipline::GivesWay(PodId pod, GangId waiting) const {
  const GangId id = gangs().GangOf(pod);
  return id != kNo<GangId> && !gangs()[id].placed.empty() && Outranks(waiting, RunningTrend(id).rank);
}

void DisplacingDiscipline::CarryOut(Trial& trial) {
  if (!displaced_.empty()) {
    for (const GangId id : starting_) NoteBookings(gangs()[id].waiting, new_bookings_);
    trial.UndoTo(0);
  }
  trial.Commit();
  Rearrange(starting_, displaced_);
  for (const GangId id : displaced_) Requeue(id, "displaced by a job that comes earlier in the discipline's order");
  for (const auto& [pod, spot] : new_bookings_) context().cluster.Book(pod, spot.node, spot.allocation);
  for (const GangId id : starting_) Start(id);
  starting_.clear();
  displaced_.clear();
  new_bookings_.clear();
}

}  // namespace fakefleet

#include "sim/policy/disciplines/volcano/queues_within_share.h"

#include <algorithm>
#include <utility>

namespace fakefleet {

void QueuesByShape::Set(VolcanoQueueId id, std::vector<GangShapeId>& shapes) {
  std::vector<GangShapeId>& before = shapes_.Reach(id);
  std::ranges::sort(shapes);
  for (const GangShapeId shape : before) {
    if (std::ranges::binary_search(shapes, shape)) continue;
    const auto listed = queues_.find(shape);
    listed->second.erase(id);
    if (listed->second.empty()) queues_.erase(listed);
  }
  for (const GangShapeId shape : shapes) {
    if (!std::ranges::binary_search(before, shape)) queues_[shape].insert(id);
  }
  before.swap(shapes);
  shapes.clear();
}

Hopefuls::Hopefuls(VolcanoQueues& queues)
    : queues_(queues),
      alarms_(queues.meter().size(), SummaryTree<Division::Levels>(queues.size())),
      awaited_(queues.meter().size(), kUnlimited) {}

void Hopefuls::Wake() {
  for (std::size_t r = 0; r < alarms_.size() && queues_.limits(); ++r) {
    const Division::Levels now = queues_.division(r).levels();
    const auto is_due = [now](Division::Levels alarm) { return alarm.later < now.later || alarm.all < now.all; };
    for (auto due = alarms_[r].Find(is_due); due; due = alarms_[r].Find(is_due, *due + 1)) {
      Touch(IdAt<VolcanoQueueId>(*due));
    }
  }
}

void Hopefuls::Offer(VolcanoQueueId id, GangShapeId shape, const Usage& held, const Usage& more) {
  offers_.push_back(shape);
  if (const std::optional<std::size_t> r = queues_.BeyondShare(id, held, more)) {
    awaited_[*r] = std::min(awaited_[*r], held[*r] + more[*r]);
  } else {
    allowed_offers_.push_back(shape);
  }
}

void Hopefuls::File(VolcanoQueueId id) {
  for (std::size_t r = 0; r < alarms_.size() && queues_.limits(); ++r) {
    const double awaited = std::exchange(awaited_[r], kUnlimited);
    alarms_[r].Set(Index(id), queues_.division(r).LevelsFor(Index(id), SureToExceed(awaited)));
  }
  offered_.Set(id, offers_);
  allowed_.Set(id, allowed_offers_);
}

}  // namespace fakefleet

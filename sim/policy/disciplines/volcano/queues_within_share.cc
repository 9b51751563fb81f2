#include "sim/policy/disciplines/volcano/queues_within_share.h"

#include <algorithm>
#include <utility>

namespace fakefleet {

void QueuesByShape::Set(QueueId id, std::vector<GangShapeId>& shapes) {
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

void QueuesWithinShare::Wake() {
  if (std::exchange(divisions_seen_, queues_.divisions()) == queues_.divisions()) return;
  for (std::size_t r = 0; r < awaited_.size(); ++r) {
    for (const QueueId id : queues_.ids()) {
      if (!Exceeds(awaited_[r][id], queues_.Deserved(id, r))) Touch(id);
    }
  }
}

void QueuesWithinShare::Offer(QueueId id, GangShapeId shape, const Usage& held, const Usage& more) {
  offers_.push_back(shape);
  if (const std::optional<std::size_t> r = queues_.BeyondShare(id, held, more)) {
    awaited_[*r][id] = std::min(awaited_[*r][id], held[*r] + more[*r]);
  } else {
    allowed_offers_.push_back(shape);
  }
}

}  // namespace fakefleet

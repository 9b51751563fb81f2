#include "sim/policy/disciplines/volcano/futile_searches.h"

#include <algorithm>

namespace fakefleet {

bool FutileSearches::Contains(QueueId id, GangShapeId shape) const {
  return Index(id) < shapes_.size() && std::ranges::find(shapes_[id], shape) != shapes_[id].end();
}

void FutileSearches::Add(QueueId id, GangShapeId shape) {
  if (shapes_.Reach(id).empty()) ++queues_;
  shapes_[id].push_back(shape);
  std::int64_t pods = 0;
  for (const GangShape::Part& part : gangs_[shape].parts) pods += part.pods;
  // One more slot is of no use for a pod that has plenty, such as a launcher.
  for (const GangShape::Part& part : gangs_[shape].parts) {
    if (context_.slots.Total(context_.slots.SizeOf(part.shape)) < pods) short_of_[part.shape].insert(id);
  }
}

bool FutileSearches::Forget(QueueId id) {
  if (shapes_.Reach(id).empty()) return false;
  shapes_[id].clear();
  --queues_;
  return true;
}

std::vector<QueueId> FutileSearches::Revive(const std::function<QueueId(GangId)>& queue_of) {
  std::vector<QueueId> revived;
  const auto revive = [&](QueueId id) {
    if (id != kNo<QueueId> && Forget(id)) revived.push_back(id);
  };
  for (const NodeId node : freed_) {
    context_.cluster.ForEachPodOn(node, [&](PodId pod) {
      if (const GangId gang = gangs_.GangOf(pod); gang != kNo<GangId>) revive(queue_of(gang));
    });
    std::erase_if(short_of_, [&](const auto& entry) {
      const auto& [shape, ids] = entry;
      const bool has_slot = context_.framework.For(shape).Fits(node);
      if (has_slot) std::ranges::for_each(ids, revive);
      return has_slot;
    });
  }
  freed_.clear();
  return revived;
}

}  // namespace fakefleet

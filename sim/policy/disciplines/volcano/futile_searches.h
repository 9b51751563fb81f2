#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "sim/policy/disciplines/volcano/queues.h"
#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// The shapes for which all the victims of their own queue would leave too few slots. That stays so until the queue
// changes, or a node is freed that holds one of the queue's pods or has a slot by itself.
class FutileSearches {
 public:
  // The table must outlive it.
  FutileSearches(const PolicyContext& context, const GangTable& gangs) : context_(context), gangs_(gangs) {}

  [[nodiscard]] bool Contains(QueueId id, GangShapeId shape) const;
  // No trial may be open.
  void Add(QueueId id, GangShapeId shape);
  // Returns whether it had any.
  bool Forget(QueueId id);

  void OnNodeFreed(NodeId node) {
    if (queues_ > 0) freed_.push_back(node);
  }
  // Forgets the queues that the freed nodes may help, and returns them. `queue_of` may give kNo.
  std::vector<QueueId> Revive(const std::function<QueueId(GangId)>& queue_of);

 private:
  PolicyContext context_;
  const GangTable& gangs_;
  IdVector<QueueId, std::vector<GangShapeId>> shapes_;
  std::size_t queues_ = 0;                         // That have some.
  std::map<ShapeId, std::set<QueueId>> short_of_;  // A queue may stay here after it is forgotten.
  std::vector<NodeId> freed_;
};

}  // namespace fakefleet

#pragma once

#include <vector>

#include "sim/cluster/catalog.h"
#include "sim/cluster/cluster.h"
#include "sim/policy/placements/packing/node_cards.h"

namespace fakefleet {

// Puts the cluster's bookings in the terms of the packing placements. A unit of any GPU resource counts as a card.
class CardReader {
 public:
  // The cluster must outlive it.
  CardReader(const Cluster& cluster, const Catalog& catalog);

  [[nodiscard]] PackingRequest RequestOf(const Shape& shape) const;
  // Overwrites all but the audience, and keeps the memory.
  void Read(NodeId node, NodeCards& into) const;
  // The thousandths that a fraction can have of the node's device: none if it is unhealthy, or booked in other terms.
  [[nodiscard]] std::int64_t FreeMilli(NodeId node, std::size_t device) const;

 private:
  const Cluster& cluster_;
  std::vector<ResourceId> gpu_resources_;
};

}  // namespace fakefleet

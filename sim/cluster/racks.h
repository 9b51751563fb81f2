#pragma once

#include <cstdint>

#include "sim/cluster/nodes.h"

namespace fakefleet {

enum class RackId : std::uint32_t {};
enum class BlockId : std::uint32_t {};

// Where the nodes stand, by their labels at the start. Racks and blocks are numbered in the order of their first nodes.
// Nodes without a rack label share one rack, and those without a block label one block: nothing says they are apart.
class Racks {
 public:
  Racks(const Nodes& nodes, const TopologyLabels& labels);

  [[nodiscard]] RackId RackOf(NodeId node) const { return rack_of_[node]; }
  [[nodiscard]] BlockId BlockOf(RackId rack) const { return block_of_[rack]; }
  [[nodiscard]] std::size_t rack_count() const { return block_of_.size(); }

 private:
  IdVector<NodeId, RackId> rack_of_;
  IdVector<RackId, BlockId> block_of_;
};

}  // namespace fakefleet

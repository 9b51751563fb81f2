#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "models/core/ids.h"

namespace fakefleet {

enum class Transport : std::uint8_t { kTcp, kRdma };

// A Scenario's `network`.
struct NetworkSpec {
  double oversubscription = 1;         // The rate of a rack's nodes over that of its uplink.
  double block_oversubscription = 1;   // The same for a block and the uplinks of its racks.
  std::optional<Transport> transport;  // Absent: RDMA for the jobs whose pods all ask for it.
};

// The cluster's network: a tree of nodes, rack switches, block switches and one core.
class Fabric {
 public:
  // Racks and blocks are numbered from zero.
  Fabric(const NetworkSpec& spec, std::vector<std::size_t> rack_of_node, std::vector<std::size_t> block_of_rack)
      : spec_(spec), rack_of_node_(std::move(rack_of_node)), block_of_rack_(std::move(block_of_rack)) {}

  // The part of a node's own rate that is left to it on the narrowest link to another, when every node sends at once.
  [[nodiscard]] double ShareBetween(NodeId a, NodeId b) const {
    const std::size_t rack = rack_of_node_[Index(a)], other_rack = rack_of_node_[Index(b)];
    if (rack == other_rack) return 1;
    const double share = std::min(1.0, 1 / spec_.oversubscription);
    if (block_of_rack_[rack] == block_of_rack_[other_rack]) return share;
    return std::min(share, 1 / (spec_.oversubscription * spec_.block_oversubscription));
  }

 private:
  NetworkSpec spec_;
  std::vector<std::size_t> rack_of_node_, block_of_rack_;
};

}  // namespace fakefleet

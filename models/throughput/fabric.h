#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace fakefleet {

enum class Transport : std::uint8_t { kTcp, kRdma };

// A Scenario's `network`.
struct NetworkSpec {
  double oversubscription = 1;         // The rate of a rack's nodes over that of its uplink.
  double block_oversubscription = 1;   // The same for a block and the uplinks of its racks.
  std::optional<Transport> transport;  // Absent: RDMA for the jobs whose pods all ask for it.
};

// The network is a tree of nodes, rack switches, block switches and one core. This is the part of a node's own rate
// that is left to it on the narrowest link to a node in another rack, when every node sends at once.
inline double ShareAcrossRacks(const NetworkSpec& spec, bool crosses_blocks) {
  const double share = std::min(1.0, 1 / spec.oversubscription);
  return crosses_blocks ? std::min(share, 1 / (spec.oversubscription * spec.block_oversubscription)) : share;
}

}  // namespace fakefleet

#pragma once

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

}  // namespace fakefleet

#pragma once

#include <cstdint>

#include "models/hardware/gpu_catalogue.h"
#include "models/hardware/hardware.h"
#include "models/throughput/network_spec.h"

namespace fakefleet {

inline constexpr double kTcpHopSeconds = 0.5e-3, kRdmaHopSeconds = 5e-6;
// The one rate at which TCP between pods was measured. A node with no NICs is taken to have it.
inline constexpr double kMeasuredTcpGbps = 50;
// For each rank that has RDMA on a node with no NICs.
inline constexpr double kGuessedRdmaGbps = 100;

// The rates that collectives reach on one node's links, in gigabytes a second, one way.
class NodeLinks {
 public:
  explicit NodeLinks(const Hardware& hardware);

  // Null if the node has no GPU that is in the catalogue.
  [[nodiscard]] const GpuModel* gpu() const { return gpu_; }
  [[nodiscard]] bool has_nics() const { return total_gbps_ > 0; }
  // Of the one NIC that TCP uses.
  [[nodiscard]] double tcp_gbps() const { return has_nics() ? fastest_gbps_ : kMeasuredTcpGbps; }

  [[nodiscard]] double OverPcie() const;
  // Between whole cards. `in_one_pair` says that they are cards 2N and 2N + 1, which a bridge may join.
  [[nodiscard]] double BetweenCards(bool in_one_pair) const;
  // For a job with so many ranks on this node.
  [[nodiscard]] double ToNetwork(Transport transport, std::uint32_t ranks) const;

 private:
  const GpuModel* gpu_ = nullptr;
  double total_gbps_ = 0, fastest_gbps_ = 0, gbps_per_rank_ = 0;
};

}  // namespace fakefleet

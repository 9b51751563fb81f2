#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/scheduler/framework.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

// One decision the way kube-scheduler makes it, node by node and without any index. It changes nothing.
// `explain` shows it, and `--verify` holds the indexes to it.
struct PlainScan {
  // `self` may be kNo.
  PlainScan(const ShapePlugins& plugins, const Cluster& cluster, const Sampling& sampling, PodId self);

  [[nodiscard]] bool IsAmongBest(NodeId node) const;

  std::vector<NodeId> sample;  // The feasible nodes that the search found, in its order.
  std::size_t examined = 0;
  // Weighted, and parallel to `sample`. With one feasible node nothing is scored.
  std::vector<std::pair<Plugin, std::vector<std::int64_t>>> scores;
  std::vector<std::int64_t> totals;
};

}  // namespace fakefleet

#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/results/explanation.h"
#include "sim/scheduler/framework.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

// One decision the way kube-scheduler makes it, node by node and without any index. It changes nothing.
// `explain` shows it, and `--verify` holds the indexes to it.
struct PlainScan {
  // `self` may be kNo.
  PlainScan(const ShapePlugins& plugins, const Cluster& cluster, const Sampling& sampling, PodId self);

  [[nodiscard]] bool IsAmongBest(NodeId node) const;
  // A nominated node that passes is the only one that is filtered.
  [[nodiscard]] SearchEffort Effort() const {
    return {static_cast<std::uint32_t>(std::max(examined, sample.size())), static_cast<std::uint32_t>(sample.size())};
  }

  // For `explain`: marks the sample, and gives its nodes their scores.
  void ShowIn(Attempt& attempt) const;
  // Fills `scores` and `totals` anew, as is needed after nodes are taken out of the sample.
  void Score(const ShapePlugins& plugins);

  std::vector<NodeId> sample;  // The feasible nodes that the search found, in its order.
  std::size_t examined = 0;
  // Weighted, and parallel to `sample`. With one feasible node nothing is scored.
  std::vector<std::pair<std::string_view, std::vector<std::int64_t>>> scores;
  std::vector<std::int64_t> totals;
};

}  // namespace fakefleet

#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/cluster/catalog.h"

namespace fakefleet {

// A series' GPUs take each unit of a resource for the largest that any node offers, and say nothing of where its pods
// may go. This corrects a load that was worked out from them and from all of the resource's cards.
class Crowding {
 public:
  // How much of the resource the jobs of each series ask for, by their series' GPUs, in any one unit.
  using Asked = std::vector<std::pair<JobSeriesId, double>>;

  // The catalog must outlive it, and the nodes must not change meanwhile.
  Crowding(const Catalog& catalog, GpuResourceId resource) : catalog_(catalog), resource_(resource) {}

  // What to multiply the load by. The result is the load on all the nodes that the jobs can use or, if it is higher,
  // that on the nodes to which some jobs that keep arriving are confined. Exactly 1 if all nodes are alike to them.
  double Factor(const Asked& asked);

 private:
  // Some of the nodes that have the resource.
  struct Reach {
    std::vector<NodeId> nodes;  // In order.
    double cards = 0;
    double room = 0;  // The series' GPUs that fill those cards.
  };

  [[nodiscard]] Reach Measure(std::vector<NodeId> nodes);
  [[nodiscard]] double UnitsPerLargest(NodeId node);
  const Reach& All();
  const Reach& ReachOf(const PodSeries& pods);

  const Catalog& catalog_;
  GpuResourceId resource_;
  std::optional<Reach> all_;
  IdVector<NodeKindId, std::optional<double>> units_per_largest_;
  std::map<std::tuple<NodeRulesId, bool, NodeId>, Reach> reaches_;
};

}  // namespace fakefleet

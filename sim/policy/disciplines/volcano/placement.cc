// binpack, leastrequested and mostrequested are each linear in how full a node is, so together they are one slope for
// each resource. If the slopes all point one way, that is a score of kube-scheduler's, and its index finds the node.
#include <algorithm>
#include <cmath>
#include <map>

#include "models/core/check.h"
#include "sim/policy/disciplines/volcano/discipline.h"
#include "sim/policy/placements/placements.h"
#include "sim/policy/placements/scored_placement.h"

namespace fakefleet {
namespace {

constexpr double kNegligible = 1e-9;
constexpr double kWeightScale = 1000;

struct Slopes {
  std::map<ResourceId, double> of;  // Points for each percent of the resource that is taken. None is zero.
  double sum = 0;
  bool are_mixed = false;
};

Slopes SlopesOf(const Shape& shape, const VolcanoScores& scores, Cluster& cluster) {
  std::map<ResourceId, double> packed;
  double weights = 0;
  for (const WeightedResource& scored : scores.binpack_resources) {
    const ResourceId id = cluster.resources().WithFractions(cluster.ResourceNamed(scored.name));
    if (scored.weight == 0 || shape.Booked(id) == Amount{}) continue;
    packed[id] += static_cast<double>(scored.weight);
    weights += static_cast<double>(scored.weight);
  }
  Slopes slopes;
  for (const ResourceId id : {ResourceId::kCpuId, ResourceId::kMemoryId}) {
    slopes.of[id] = static_cast<double>(scores.most_requested - scores.least_requested) / 2;
  }
  for (const auto& [id, weight] : packed) slopes.of[id] += static_cast<double>(scores.binpack) * weight / weights;
  std::erase_if(slopes.of, [](const auto& entry) { return std::abs(entry.second) < kNegligible; });
  for (const auto& [id, slope] : slopes.of) {
    slopes.sum += slope;
    slopes.are_mixed |= (slope > 0) != (slopes.of.begin()->second > 0);
  }
  return slopes;
}

Framework::Rescoring RescoringFor(Cluster& cluster, const VolcanoScores& scores) {
  return [&cluster, scores](const Shape& shape, SchedulerProfile& profile) {
    profile.percentage_of_nodes_to_score = 100;
    profile.weights = {};
    profile.weights[Plugin::kBalancedAllocation] = scores.balanced;
    profile.weights[Plugin::kNodeAffinity] = scores.node_affinity;
    profile.weights[Plugin::kInterPodAffinity] = scores.pod_affinity;
    profile.weights[Plugin::kTaintToleration] = scores.taint_toleration;
    profile.weights[Plugin::kImageLocality] = scores.image_locality;
    profile.weights[Plugin::kPodTopologySpread] = scores.topology_spread;
    profile.balanced_resources = {std::string(kCpu), std::string(kMemory)};
    profile.scored_resources.clear();
    const Slopes slopes = SlopesOf(shape, scores, cluster);
    if (slopes.are_mixed) return;
    profile.weights[Plugin::kNodeResourcesFit] = std::llround(std::abs(slopes.sum));
    profile.strategy = slopes.sum > 0 ? ScoringStrategy::kMostAllocated : ScoringStrategy::kLeastAllocated;
    for (const auto& [id, slope] : slopes.of) {
      const std::int64_t weight = std::llround(kWeightScale * slope / slopes.sum);
      if (weight > 0)
        profile.scored_resources.push_back({cluster.resources().Name(id), weight, cluster.resources().IsMilli(id)});
    }
  };
}

class VolcanoPlacement : public Placement {
 public:
  explicit VolcanoPlacement(const PolicyContext& context)
      : context_(context),
        scores_(VolcanoSchedulerOf(context.cluster.scenario()).scores),
        scored_(context, RescoringFor(context.cluster, scores_)) {}

  std::optional<Spot> Choose(PodId pod) override {
    const ShapeId shape = context_.cluster.pods()[pod].shape;
    std::optional<Slopes>& slopes = slopes_.Reach(shape);
    if (!slopes) slopes = SlopesOf(context_.cluster.shapes()[shape], scores_, context_.cluster);
    return slopes->are_mixed ? Scan(pod, *slopes) : scored_.Choose(pod);
  }

 private:
  [[nodiscard]] double OnSlopes(NodeId node, const Shape& shape, const Slopes& slopes) const {
    double score = 0;
    for (const auto& [id, slope] : slopes.of) {
      const Amount all = context_.cluster.nodes().KindOf(node).Allocatable(id);
      const Amount taken = context_.cluster.Requested(node, id) + shape.Booked(id);
      if (all > Amount{}) score += 100 * slope * static_cast<double>(taken.value) / static_cast<double>(all.value);
    }
    return score;
  }

  // Ties go to the first node.
  std::optional<Spot> Scan(PodId pod, const Slopes& slopes) {
    const ShapePlugins& plugins = scored_.PluginsOf(pod);
    feasible_.clear();
    totals_.clear();
    for (const NodeId node : plugins.NodesFor(pod)) {
      if (!plugins.Fits(node) || !plugins.NeighboursAllow(node)) continue;
      feasible_.push_back(node);
      totals_.push_back(static_cast<double>(plugins.OwnScore(node)) + OnSlopes(node, plugins.shape(), slopes));
    }
    if (feasible_.empty()) return std::nullopt;
    const auto add = [&](std::string_view /*plugin*/, std::int64_t weight, std::span<const std::int32_t> scores) {
      for (std::size_t i = 0; i < scores.size(); ++i) totals_[i] += static_cast<double>(weight * scores[i]);
    };
    plugins.Score(ShapePlugins::Scores::kCompared, feasible_, add);
    const NodeId best = feasible_[static_cast<std::size_t>(std::ranges::max_element(totals_) - totals_.begin())];
    if (context_.verify) {
      Check(plugins.Filter(best, pod) == Verdict::kFeasible, "the scan chooses a node that passes every filter");
    }
    return Spot{.node = best};
  }

  PolicyContext context_;
  VolcanoScores scores_;
  ScoredPlacement scored_;
  IdVector<ShapeId, std::optional<Slopes>> slopes_;
  std::vector<NodeId> feasible_;
  std::vector<double> totals_;
};

}  // namespace

std::unique_ptr<Placement> MakeVolcanoPlacement(const PolicyContext& context) {
  return std::make_unique<VolcanoPlacement>(context);
}

}  // namespace fakefleet

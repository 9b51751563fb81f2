#include "sim/scheduler/preemption.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sim/cluster/trial.h"
#include "sim/scheduler/unschedulable.h"

namespace fakefleet {
namespace {

// Tries evictions on one node at a time.
class VictimSearch {
 public:
  VictimSearch(const ShapePlugins& plugins, Cluster& cluster, PodId pod)
      : plugins_(plugins), cluster_(cluster), pod_(pod), probe_(cluster) {}

  // Takes every pod of lower priority off the node, until Restore. Returns false if there is none.
  bool Clear(NodeId node) {
    evicted_.clear();
    cluster_.ForEachPodOn(node, [&](PodId other) {
      if (cluster_.ShapeOf(other).priority < plugins_.shape().priority) evicted_.push_back(other);
    });
    for (const PodId other : evicted_) probe_.Evict(other);
    return !evicted_.empty();
  }
  void Restore() { probe_.UndoAll(); }

  // Puts the cleared pods back: first those whose eviction would break a budget, and the most important first. Those
  // that are in the way are the victims.
  Preemption Reprieve(NodeId node) {
    const auto rank = [&](PodId other) {
      const Pod& pod = cluster_.pods()[other];
      return std::tuple(-std::int64_t{cluster_.ShapeOf(other).priority}, pod.started, pod.serial);
    };
    std::ranges::sort(evicted_, {}, rank);
    const Budgets& budgets = cluster_.budgets();
    const std::size_t violating =
        budgets.GuardPodBelow(plugins_.shape().priority) ? budgets.PutViolatingFirst(evicted_) : 0;
    Preemption preemption{.node = node};
    for (std::size_t turn = 0; turn < evicted_.size(); ++turn) {
      probe_.Return(evicted_[turn], node);
      if (plugins_.Filter(node, pod_) == Verdict::kFeasible) continue;
      probe_.UndoLast();
      preemption.victims.push_back(evicted_[turn]);
      if (turn < violating) ++preemption.violations;
    }
    if (violating > 0) std::ranges::sort(preemption.victims, {}, rank);
    return preemption;
  }

 private:
  const ShapePlugins& plugins_;
  Cluster& cluster_;
  PodId pod_;
  Probe probe_;
  std::vector<PodId> evicted_;
};

// Nothing if preemption would find a node.
std::optional<std::string> WhyPreemptionFails(const ShapePlugins& plugins, Cluster& cluster, PodId pod) {
  if (!plugins.shape().pod->may_preempt) return "not eligible due to preemptionPolicy=Never.";
  if (AwaitsVictims(plugins, cluster, pod)) return "not eligible due to a terminating pod on the nominated node.";
  const bool has_victims = cluster.HasPodBelow(plugins.shape().priority);
  ReasonCounts reasons;
  VictimSearch search(plugins, cluster, pod);
  std::vector<ResourceId> shortages;
  constexpr std::string_view kNotHelpful = "Preemption is not helpful for scheduling";
  bool would_succeed = false;
  const std::size_t unnamed = ForEachNamedNode(plugins, cluster.nodes(), pod, [&](NodeId node) {
    if (!plugins.Filter(node, pod).eviction_could_help()) {
      reasons.Add(kNotHelpful);
    } else if (!has_victims || !search.Clear(node)) {
      reasons.Add("No preemption victims found for incoming pod");
    } else {
      shortages.clear();
      const Verdict verdict = plugins.Filter(node, pod, &shortages);
      would_succeed |= verdict == Verdict::kFeasible;
      reasons.Add(verdict, shortages);
      search.Restore();
    }
  });
  if (would_succeed) return std::nullopt;
  reasons.Add(kNotHelpful, unnamed);
  return reasons.Describe(cluster.nodes().present(), cluster.resources());
}

}  // namespace

bool AwaitsVictims(const ShapePlugins& plugins, const Cluster& cluster, PodId pod) {
  const NodeId node = cluster.pods()[pod].nominated;
  if (node == kNo<NodeId> || !plugins.Filter(node, pod).eviction_could_help()) return false;
  bool awaits = false;
  cluster.ForEachPodOn(node, [&](PodId other) {
    awaits |= cluster.pods()[other].state == PodState::kTerminating &&
              cluster.ShapeOf(other).priority < plugins.shape().priority;
  });
  return awaits;
}

bool WouldThwart(PodId nominee, Framework& framework, PodId pod, NodeId node) {
  Cluster& cluster = framework.cluster();
  const NodeId nominated = cluster.pods()[nominee].nominated;
  const auto fits = [&] {
    return framework.For(cluster.pods()[nominee].shape).Filter(nominated, nominee) == Verdict::kFeasible;
  };
  Probe probe(cluster);
  for (const PodId other : cluster.PodsOn(nominated)) {
    if (cluster.pods()[other].state == PodState::kTerminating) probe.Evict(other);
  }
  if (!fits()) return false;
  probe.Place(pod, node);
  return !fits();
}

bool MayPreempt(const Shape& shape, const Cluster& cluster) {
  return cluster.HasPodBelow(shape.priority) && shape.profile->preemption && shape.pod->may_preempt;
}

Harm HarmOf(const Preemption& preemption, const Cluster& cluster) {
  const std::vector<PodId>& victims = preemption.victims;
  const PodId top = victims.front();
  Harm harm{.violations = preemption.violations,
            .top_priority = cluster.ShapeOf(top).priority,
            .victims = victims.size(),
            .top_seniority = -cluster.pods()[top].started.since_start.count()};
  for (const PodId victim : victims) harm.priority_sum += cluster.ShapeOf(victim).priority + (std::int64_t{1} << 31);
  return harm;
}

Preemption VictimsOn(NodeId node, const ShapePlugins& plugins, Cluster& cluster, PodId pod) {
  VictimSearch search(plugins, cluster, pod);
  if (!search.Clear(node) || plugins.Filter(node, pod) != Verdict::kFeasible) return {};
  return search.Reprieve(node);
}

std::size_t CandidatesWanted(const Shape& shape, const Cluster& cluster, std::size_t potential) {
  if (cluster.scenario().control_plane == ControlPlane::kIdeal) return potential;
  return std::max(potential * static_cast<std::size_t>(shape.profile->min_candidate_nodes_percentage) / 100,
                  static_cast<std::size_t>(std::max(1, shape.profile->min_candidate_nodes_absolute)));
}

std::optional<Preemption> FindPreemption(const ShapePlugins& plugins, Cluster& cluster, const Sampling& sampling,
                                         PodId pod, std::uint64_t draw) {
  if (!MayPreempt(plugins.shape(), cluster)) return std::nullopt;
  const auto listed = plugins.ListedNodes(pod);
  const std::span<const NodeId> nodes = listed ? listed->nodes : sampling.order();
  if (nodes.empty()) return std::nullopt;
  std::vector<NodeId> potential;
  const auto note = [&](NodeId node) {
    if (plugins.Filter(node, pod).eviction_could_help()) potential.push_back(node);
  };
  std::ranges::for_each(nodes.subspan(draw % nodes.size()), note);
  std::ranges::for_each(nodes.first(draw % nodes.size()), note);

  const std::size_t wanted = CandidatesWanted(plugins.shape(), cluster, potential.size());
  std::size_t candidates = 0;
  std::optional<Preemption> best;
  for (const NodeId node : potential) {
    Preemption found = VictimsOn(node, plugins, cluster, pod);
    if (found.victims.empty() || (candidates >= wanted && found.violations > 0)) continue;
    if (!best || HarmOf(found, cluster) < HarmOf(*best, cluster)) best = std::move(found);
    if (++candidates >= wanted && best->violations == 0) break;
  }
  return best;
}

std::string UnschedulableMessage(const ShapePlugins& plugins, Cluster& cluster, PodId pod) {
  const std::size_t nodes = cluster.nodes().present();
  if (nodes == 0) return "no nodes available to schedule pods";
  if (!plugins.refusal().empty())
    return fmt::format("0/{} nodes are available: {}. not found", nodes, plugins.refusal());
  std::string message = CountReasons(plugins, cluster, pod).Describe(nodes, cluster.resources());
  if (!plugins.shape().profile->preemption) return message;
  const auto obstacle = WhyPreemptionFails(plugins, cluster, pod);
  return obstacle ? fmt::format("{} no new claims to deallocate, preemption: {}", message, *obstacle) : message;
}

}  // namespace fakefleet

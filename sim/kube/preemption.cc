#include "sim/kube/preemption.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sim/cluster/trial.h"
#include "sim/kube/unschedulable.h"

namespace fakefleet {
namespace {

// Tries evictions on one node at a time.
class VictimSearch {
 public:
  VictimSearch(const ShapeJudge& judge, Cluster& cluster, PodId pod)
      : judge_(judge), cluster_(cluster), pod_(pod), probe_(cluster) {}

  // Takes every pod of lower priority off the node, until Restore. Returns false if there is none.
  bool Clear(NodeId node) {
    evicted_.clear();
    cluster_.ForEachPodOn(node, [&](PodId other) {
      if (cluster_.ShapeOf(other).priority < judge_.shape().priority) evicted_.push_back(other);
    });
    for (const PodId other : evicted_) probe_.Evict(other);
    return !evicted_.empty();
  }
  void Restore() { probe_.UndoAll(); }

  // Puts the cleared pods back, the most important first. Those that are in the way are the victims.
  std::vector<PodId> Reprieve(NodeId node) {
    std::ranges::sort(evicted_, {}, [&](PodId other) {
      const Pod& pod = cluster_.pods()[other];
      return std::tuple(-std::int64_t{cluster_.ShapeOf(other).priority}, pod.started, pod.serial);
    });
    std::vector<PodId> victims;
    for (const PodId other : evicted_) {
      probe_.Return(other, node);
      if (judge_.Filter(node, pod_) == Verdict::kFeasible) continue;
      probe_.UndoLast();
      victims.push_back(other);
    }
    return victims;
  }

 private:
  const ShapeJudge& judge_;
  Cluster& cluster_;
  PodId pod_;
  Probe probe_;
  std::vector<PodId> evicted_;
};

// Lower is better.
auto Harm(const std::vector<PodId>& victims, const Cluster& cluster) {
  std::int64_t sum = 0;
  for (const PodId victim : victims) sum += cluster.ShapeOf(victim).priority + (std::int64_t{1} << 31);
  const PodId top = victims.front();
  return std::tuple(cluster.ShapeOf(top).priority, sum, victims.size(), -cluster.pods()[top].started.since_start);
}

// Nothing if preemption would find a node.
std::optional<std::string> WhyPreemptionFails(const ShapeJudge& judge, Cluster& cluster, PodId pod) {
  if (!judge.shape().pod->may_preempt) return "not eligible due to preemptionPolicy=Never.";
  if (AwaitsVictims(judge, cluster, pod)) return "not eligible due to a terminating pod on the nominated node.";
  const bool has_victims = cluster.HasPodBelow(judge.shape().priority);
  ReasonCounts reasons;
  VictimSearch search(judge, cluster, pod);
  std::vector<ResourceId> shortages;
  for (const NodeId node : cluster.nodes().ids()) {
    if (!cluster.nodes().IsPresent(node)) continue;
    if (!EvictionCouldHelp(judge.Filter(node, pod))) {
      reasons.Add("Preemption is not helpful for scheduling");
    } else if (!has_victims || !search.Clear(node)) {
      reasons.Add("No preemption victims found for incoming pod");
    } else {
      shortages.clear();
      const Verdict verdict = judge.Filter(node, pod, &shortages);
      if (verdict == Verdict::kFeasible) return std::nullopt;
      reasons.Add(verdict, shortages);
      search.Restore();
    }
  }
  return reasons.Describe(cluster.nodes().present(), cluster.resources());
}

}  // namespace

bool AwaitsVictims(const ShapeJudge& judge, const Cluster& cluster, PodId pod) {
  const NodeId node = cluster.pods()[pod].nominated;
  if (node == kNo<NodeId> || !EvictionCouldHelp(judge.Filter(node, pod))) return false;
  bool awaits = false;
  cluster.ForEachPodOn(node, [&](PodId other) {
    awaits |= cluster.pods()[other].state == PodState::kTerminating &&
              cluster.ShapeOf(other).priority < judge.shape().priority;
  });
  return awaits;
}

bool MayPreempt(const Shape& shape, const Cluster& cluster) {
  return cluster.HasPodBelow(shape.priority) && shape.profile->preemption && shape.pod->may_preempt;
}

std::optional<Preemption> FindPreemption(const ShapeJudge& judge, Cluster& cluster, const Sampling& sampling, PodId pod,
                                         std::uint64_t draw) {
  if (!MayPreempt(judge.shape(), cluster)) return std::nullopt;
  std::vector<NodeId> hopeful;
  const NodeId& only = cluster.pods()[pod].only_node;
  const std::vector<NodeId>& allowed = judge.facts().pinned() ? *judge.facts().pinned() : sampling.order();
  for (const NodeId node : only == kNo<NodeId> ? std::span(allowed) : std::span(&only, 1)) {
    if (EvictionCouldHelp(judge.Filter(node, pod))) hopeful.push_back(node);
  }
  const SchedulerProfile& profile = *judge.shape().profile;
  std::size_t wanted = hopeful.size();
  if (cluster.scenario().control_plane == ControlPlane::kReal) {
    wanted = std::max(wanted * static_cast<std::size_t>(profile.min_candidate_nodes_percentage) / 100,
                      static_cast<std::size_t>(std::max(1, profile.min_candidate_nodes_absolute)));
  }
  std::optional<Preemption> best;
  VictimSearch search(judge, cluster, pod);
  for (std::size_t step = 0; step < hopeful.size() && wanted > 0; ++step) {
    const NodeId node = hopeful[(draw % hopeful.size() + step) % hopeful.size()];
    if (search.Clear(node) && judge.Filter(node, pod) == Verdict::kFeasible) {
      std::vector<PodId> victims = search.Reprieve(node);
      --wanted;
      if (!victims.empty() && (!best || Harm(victims, cluster) < Harm(best->victims, cluster))) {
        best = {node, std::move(victims)};
      }
    }
    search.Restore();
  }
  return best;
}

std::string UnschedulableMessage(const ShapeJudge& judge, Cluster& cluster, PodId pod) {
  const std::size_t nodes = cluster.nodes().present();
  if (nodes == 0) return "no nodes available to schedule pods";
  if (judge.facts().names() && judge.facts().names()->empty()) {
    return fmt::format("0/{} nodes are available: pod affinity terms conflict. not found", nodes);
  }
  ReasonCounts reasons;
  std::vector<ResourceId> shortages;
  for (const NodeId node : cluster.nodes().ids()) {
    if (!cluster.nodes().IsPresent(node)) continue;
    shortages.clear();
    const Verdict verdict = judge.Filter(node, pod, &shortages);
    reasons.Add(verdict, shortages);
  }
  std::string message = reasons.Describe(nodes, cluster.resources());
  if (!judge.shape().profile->preemption) return message;
  const auto obstacle = WhyPreemptionFails(judge, cluster, pod);
  return obstacle ? fmt::format("{} no new claims to deallocate, preemption: {}", message, *obstacle) : message;
}

}  // namespace fakefleet

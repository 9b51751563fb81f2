#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/cluster/cluster.h"
#include "sim/core/prefetch.h"
#include "sim/scheduler/domain_counts.h"
#include "sim/scheduler/node_facts.h"
#include "sim/scheduler/pod_affinity.h"
#include "sim/scheduler/resource_score.h"
#include "sim/scheduler/spread.h"
#include "sim/scheduler/verdict.h"

namespace fakefleet {

// kube-scheduler's filters and scores, made ready for one shape. They come in three sorts, by what they read, and that
// decides how they can be indexed:
//   facts              the kind of node alone              worked out once
//   room, resources    the amounts booked on the node      columns, groups and trees
//   neighbours         which pods are there, or nearby     counts per domain, and sieves
class ShapePlugins {
 public:
  // A plugin's score of each feasible node, 0 to 100.
  using ScoreSink = std::function<void(Plugin, std::span<const std::int32_t>)>;

  ShapePlugins(Cluster& cluster, ShapeId id, const Shape& shape, NodeFactsTable& facts, SpreadRules spread);

  [[nodiscard]] ShapeId id() const { return id_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] NodeFactsTable& facts() const { return facts_; }
  [[nodiscard]] const ResourceScore& resource_score() const { return resource_score_; }
  [[nodiscard]] const SpreadRules& spread() const { return spread_; }
  [[nodiscard]] const AffinityRules& affinity() const { return affinity_; }
  // Changes whenever `affinity` may have.
  [[nodiscard]] std::size_t rules_version() const { return affinity_terms_; }

  struct NodeList {
    std::span<const NodeId> nodes;  // Sorted.
    bool by_name;                   // Then kube-scheduler does not even look at the others.
  };
  // The only nodes that the pod may use, if it or its shape lists them. `self` may be kNo. Valid until a pod is added.
  [[nodiscard]] std::optional<NodeList> ListedNodes(PodId self) const {
    if (self != kNo<PodId>) {
      const NodeId& only = cluster_.pods()[self].only_node;
      if (only != kNo<NodeId>) return NodeList{{&only, 1}, true};
    }
    const std::optional<std::vector<NodeId>>& pinned = facts_.pinned();
    return pinned ? std::optional{NodeList{*pinned, facts_.names().has_value()}} : std::nullopt;
  }

  [[nodiscard]] bool filters_by_ports() const {
    return !shape_.ports.empty() && shape_.profile->filters[Plugin::kNodePorts];
  }
  [[nodiscard]] bool filters_by_other_nodes() const { return !spread_.hard.empty() || affinity_.filters(); }
  [[nodiscard]] bool filters_by_neighbours() const {
    return filters_by_ports() || !shape_.devices.empty() || filters_by_other_nodes();
  }
  [[nodiscard]] bool scores_by_neighbours() const { return !spread_.soft.empty() || !affinity_.credits.empty(); }
  // Whether the filters read nothing of other nodes but what `SharedState` sums up, as with constraints by hostname.
  [[nodiscard]] bool filters_by_own_node() const;
  [[nodiscard]] std::uint64_t SharedState() const;
  // Whether two such pods cannot share a node.
  [[nodiscard]] bool keeps_apart() const { return keeps_apart_; }
  // Whether booking a pod of that shape, anywhere, might let this one in.
  [[nodiscard]] bool WaitsFor(const Shape& other) const;
  [[nodiscard]] bool waits_for_pods() const { return !spread_.hard.empty() || !affinity_.wanted.empty(); }

  // With thousands of shapes, what a search reads of this one is not in the cache.
  void PrefetchRequests() const {
    Prefetch(std::span(resource_score_.fit_terms()));
    Prefetch(std::span(resource_score_.balance_terms()));
    Prefetch(std::span(shape_.required));
    Prefetch(std::span(shape_.booked));
  }

  // The facts and the room.
  [[nodiscard]] bool Fits(NodeId node) const {
    return cluster_.HasRoom(shape_, node) && facts_.Of(node).verdict == Verdict::kFeasible;
  }
  // The filters that read no count of pods.
  [[nodiscard]] bool FitsAlone(NodeId node) const { return Fits(node) && PortsAreFree(node) && CardsFit(node); }
  // Calls `visit(count, bound)` for each of the others. The counts and their order stay as long as `rules_version`.
  template <typename Visit>
  void ForEachBound(Visit visit) const {
    constexpr std::int32_t kAny = std::numeric_limits<std::int32_t>::max();
    for (const SpreadRules::Constraint& each : spread_.hard) visit(*each.count, CountBound{0, each.Limit(), true});
    for (const DomainCount* count : affinity_.wanted) {
      visit(*count, CountBound{affinity_.IsFirstOfItsKind() ? 0 : 1, kAny, true});
    }
    for (const auto* counts : {&affinity_.shunned, &affinity_.shunned_by}) {
      for (const DomainCount* count : *counts) visit(*count, CountBound{0, 0, false});
    }
  }
  [[nodiscard]] bool NeighboursAllow(NodeId node) const {
    return PortsAreFree(node) && spread_.Filter(node) == Verdict::kFeasible &&
           affinity_.Filter(node) == Verdict::kFeasible && CardsFit(node);
  }
  // NeighboursAllow for many nodes at once: it sets the score of each that fails to -1, and leaves those that are so.
  void StrikeByNeighbours(std::span<const NodeId> nodes, std::span<std::int32_t> scores) const;
  // All filters, as the node stands.
  [[nodiscard]] Verdict FilterAsBooked(NodeId node) const;
  // All filters, both with and without the node's nominees of equal or higher priority. `self` may be kNo.
  [[nodiscard]] Verdict Filter(NodeId node, PodId self, std::vector<ResourceId>* shortages = nullptr) const;

  // The weighted sum of the scores that need no normalising.
  [[nodiscard]] std::int64_t OwnScore(NodeId node) const;
  // Those scores one by one, and the others, which compare the feasible nodes. Skipped plugins are left out.
  void ScoreAlone(std::span<const NodeId> feasible, const ScoreSink& sink) const;
  void ScoreByComparison(std::span<const NodeId> feasible, const ScoreSink& sink) const;
  // Those of the latter that can tell the nodes apart. `domains_sampled` is as for SpreadRules::Score.
  void RankByComparison(std::span<const NodeId> feasible, const ScoreSink& sink,
                        std::span<const std::size_t> domains_sampled = {}) const;

 private:
  friend class Framework;

  [[nodiscard]] bool PortsAreFree(NodeId node) const { return !filters_by_ports() || !PortClashes(node); }
  void ScoreByPreferences(std::span<const NodeId> feasible, const ScoreSink& sink) const;
  void ScoreByNeighbours(std::span<const NodeId> feasible, const ScoreSink& sink,
                         std::span<const std::size_t> domains_sampled) const;
  [[nodiscard]] bool PortClashes(NodeId node) const;
  [[nodiscard]] bool CardsFit(NodeId node) const { return cluster_.devices().HasRoom(shape_, node); }

  Cluster& cluster_;
  ShapeId id_;
  const Shape& shape_;
  NodeFactsTable& facts_;
  ResourceScore resource_score_;
  SpreadRules spread_;
  AffinityRules affinity_;
  bool keeps_apart_ = false;
  std::size_t affinity_terms_ = 0;  // How many were known when `affinity_` was made.
};

// Makes each shape's plugins when they are first needed, and keeps them current.
class Framework {
 public:
  // Edits a copy of a shape's profile, to give it other scores. It must leave the filters alone.
  using Rescoring = std::function<void(const Shape&, SchedulerProfile&)>;

  explicit Framework(Cluster& cluster, Rescoring rescoring = {})
      : cluster_(cluster),
        rescoring_(std::move(rescoring)),
        counts_(cluster),
        spread_(counts_),
        affinity_(cluster, counts_) {}

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  // The reference stays valid, but ask again after a shape is interned or a node changes.
  const ShapePlugins& For(ShapeId shape) {
    counts_.Refresh();
    ShapePlugins* plugins = shapes_.Reach(shape).get();
    return plugins != nullptr && plugins->affinity_terms_ == affinity_.KnownTerms() ? *plugins : Prepare(shape);
  }

 private:
  struct Rescored {
    Shape shape;
    SchedulerProfile profile;
  };

  const ShapePlugins& Prepare(ShapeId id);
  const Shape& AsScored(ShapeId id);

  Cluster& cluster_;
  Rescoring rescoring_;
  IdVector<ShapeId, std::unique_ptr<Rescored>> rescored_;
  IdVector<NodeRulesId, std::unique_ptr<NodeFactsTable>> facts_;
  DomainCounts counts_;
  SpreadRulesMaker spread_;
  AffinityRulesMaker affinity_;
  IdVector<ShapeId, std::unique_ptr<ShapePlugins>> shapes_;
};

}  // namespace fakefleet

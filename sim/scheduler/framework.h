#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/core/prefetch.h"
#include "sim/scheduler/node_facts.h"
#include "sim/scheduler/plugins/node_resources.h"

namespace fakefleet {

// The plugins that are active for one shape. They come in three sorts, by what they read, and that decides how they can
// be indexed:
//   facts        the node, but not its pods            worked out once
//   resources    the amounts requested of the node     columns, groups and trees
//   neighbours   other pods, there or anywhere         bitmaps if they go by counts, and otherwise node by node
class ShapePlugins {
 public:
  // A plugin's score of each feasible node, 0 to 100.
  using ScoreSink = std::function<void(std::string_view plugin, std::int64_t weight, std::span<const std::int32_t>)>;

  // All must outlive it.
  ShapePlugins(ShapeId id, const Shape& shape, NodeFactsTable& facts, PluginHandle& handle)
      : cluster_(handle.cluster()),
        id_(id),
        shape_(shape),
        facts_(facts),
        handle_(handle),
        fit_(shape, handle),
        balance_(shape, handle) {}

  [[nodiscard]] ShapeId id() const { return id_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] NodeFactsTable& facts() const { return facts_; }
  [[nodiscard]] const NodeResourcesFit& fit() const { return fit_; }
  [[nodiscard]] const NodeResourcesBalancedAllocation& balance() const { return balance_; }
  // Changes whenever the plugins have been prepared again.
  [[nodiscard]] std::size_t version() const { return version_; }

  struct NodeList {
    std::span<const NodeId> nodes;  // Sorted.
    Verdict others;                 // As in PreFilterResult.

    // Whether kube-scheduler does not even look at the others.
    [[nodiscard]] bool by_name() const { return others != Verdict::kFeasible; }
  };
  // The only nodes that the pod may use, if it or a plugin lists them. `self` may be kNo. Valid until a pod is added.
  [[nodiscard]] std::optional<NodeList> ListedNodes(PodId self) const {
    if (self != kNo<PodId> && refusal().empty()) {
      const NodeId& only = cluster_.pods()[self].only_node;
      if (only != kNo<NodeId>) return NodeList{{&only, 1}, kNotNamed};
    }
    return listed_ ? std::optional{NodeList{listed_->nodes, listed_->others}} : std::nullopt;
  }
  // The nodes that are worth trying for the pod: those, or else all, in the order of their ids.
  [[nodiscard]] std::span<const NodeId> NodesFor(PodId self) const {
    const std::optional<NodeList> listed = ListedNodes(self);
    return listed ? listed->nodes : AllNodes();
  }
  [[nodiscard]] std::span<const NodeId> AllNodes() const { return handle_.AllNodes(); }
  // The pod's own node, or else its nominated one, if that passes the filters. No other is then looked for.
  [[nodiscard]] std::optional<NodeId> NodeMeantFor(PodId self) const {
    const Pod& pod = cluster_.pods()[self];
    const NodeId node = pod.only_node != kNo<NodeId> ? pod.only_node : pod.nominated;
    return node != kNo<NodeId> && Filter(node, self) == Verdict::kFeasible ? std::optional(node) : std::nullopt;
  }
  // Whether some node passes all the filters for the pod now. It uses no index.
  [[nodiscard]] bool AnyNodePasses(PodId self) const {
    return std::ranges::any_of(NodesFor(self), [&](NodeId node) { return Filter(node, self) == Verdict::kFeasible; });
  }
  // Why the pod is refused before any node is tried. Mostly empty.
  [[nodiscard]] std::string_view refusal() const { return listed_ ? std::string_view(listed_->refusal) : ""; }

  // What the filters and scores by neighbours add up to. Each short cut asks here whether it applies.
  [[nodiscard]] bool filters_by_neighbours() const { return filters_read_ >= Reads::kNodePods; }
  [[nodiscard]] bool filters_by_other_nodes() const { return filters_read_ >= Reads::kDomains; }
  [[nodiscard]] bool scores_by_neighbours() const { return scores_by_neighbours_; }
  // Whether one of those filters has no bounds, and must be asked about each node.
  [[nodiscard]] bool asks_each_node() const { return !unbounded_.empty(); }
  // Whether all that they read of other nodes is in Bounds and ScoredCounts.
  [[nodiscard]] bool goes_by_counts() const { return filters_read_ < Reads::kCluster && scores_by_counts_; }
  // Whether a change on one node alters the verdict on no other, except through BoundsDigest.
  [[nodiscard]] bool filters_by_own_node() const;
  [[nodiscard]] std::uint64_t BoundsDigest() const;
  // Whether two such pods cannot share a node.
  [[nodiscard]] bool keeps_apart() const { return keeps_apart_; }
  // Whether booking some pod, or one of that shape, anywhere, might let this one in.
  [[nodiscard]] bool waits_for_pods() const { return waits_for_pods_; }
  [[nodiscard]] bool WaitsFor(const Shape& other) const;

  // As they are now, and valid until the next call. The counts and their order stay as long as `version`.
  [[nodiscard]] std::span<const CountBound> Bounds() const;
  [[nodiscard]] const std::vector<ScoredCount>& ScoredCounts() const { return scored_counts_; }

  // With thousands of shapes, what a search reads of this one is not in the cache.
  void PrefetchRequests() const {
    Prefetch(std::span(fit_.terms()));
    Prefetch(std::span(balance_.terms()));
    Prefetch(std::span(shape_.required));
    Prefetch(std::span(shape_.booked));
  }

  // The facts and the room.
  [[nodiscard]] bool Fits(NodeId node) const {
    return cluster_.HasRoom(shape_, node) && facts_.Of(node).verdict == Verdict::kFeasible;
  }
  // All filters but the bounds.
  [[nodiscard]] bool FitsAlone(NodeId node) const { return Fits(node) && Passes(unbounded_, node); }
  [[nodiscard]] bool NeighboursAllow(NodeId node) const { return Passes(by_neighbours_, node); }
  // NeighboursAllow for many nodes at once: it sets the score of each that fails to -1, and leaves those that are so.
  void StrikeByNeighbours(std::span<const NodeId> nodes, std::span<std::int32_t> scores) const;
  // All filters, both with and without the node's nominees of equal or higher priority. `self` may be kNo.
  [[nodiscard]] Verdict Filter(NodeId node, PodId self, std::vector<ResourceId>* shortages = nullptr) const;

  // For `explain`: the figures or names behind Filter's verdict, and the changes that would pass the filters. `pod` is
  // a spec of this shape.
  [[nodiscard]] std::string Explain(NodeId node, PodId self, const PodTemplate& pod) const;
  [[nodiscard]] std::vector<Relaxation> Relax(const PodTemplate& pod, NodeId node) const;

  // The weighted sum of the scores that stand alone and read no neighbours.
  [[nodiscard]] std::int64_t OwnScore(NodeId node) const;
  enum class Scores : std::uint8_t {
    kAll,
    kCompared,  // Those that are not in OwnScore.
    kTelling,   // Of these, the ones that can tell the nodes apart.
  };
  // Skipped plugins are left out. `domains` is as for ShapePlugin::ScoreAll, and parallel to ScoredCounts.
  void Score(Scores which, std::span<const NodeId> feasible, const ScoreSink& sink,
             std::span<const std::size_t> domains = {}) const;

 private:
  friend class Framework;

  struct Active {
    const PluginSpec* spec;
    const ShapePlugin* plugin;
    std::size_t position;  // In the registry.
    std::size_t first_scored_count = 0;
    bool filters = false, is_own_score = false;
  };
  using Filters = std::vector<const ShapePlugin*>;
  struct Objection {
    Verdict verdict;
    const ShapePlugin* plugin = nullptr;  // Null if the verdict is one of the facts.
  };

  // Prepares the plugins that read neighbours, or after the first time those of them that have a version.
  void Prepare(const PluginRegistry& registry, std::size_t version);
  void AddNeighbourPlugin(const Active& active);
  void Narrow(PreFilterResult result, const ShapePlugin& plugin);

  [[nodiscard]] bool IsUnlisted(NodeId node) const { return listed_ && listed_->Excludes(node); }
  [[nodiscard]] bool Passes(const Filters& filters, NodeId node) const {
    for (const ShapePlugin* plugin : filters) {
      if (plugin->Filter(AsItIs(cluster_.nodes(), node)) != Verdict::kFeasible) return false;
    }
    return !IsUnlisted(node);
  }
  [[nodiscard]] Objection FilterAsBooked(NodeId node, bool uses_facts, std::vector<ResourceId>* shortages) const;
  [[nodiscard]] Objection Object(NodeId node, PodId self, bool uses_facts, std::vector<ResourceId>* shortages) const;

  Cluster& cluster_;
  ShapeId id_;
  const Shape& shape_;
  NodeFactsTable& facts_;
  PluginHandle& handle_;
  std::size_t version_ = 0;
  std::unique_ptr<PreFilterResult> listed_;
  Reads filters_read_ = Reads::kNodeKind;
  bool scores_by_neighbours_ = false, scores_by_counts_ = true, keeps_apart_ = false, waits_for_pods_ = false;
  bool facts_come_first_ = true;  // In the order of the filters.
  NodeResourcesFit fit_;
  NodeResourcesBalancedAllocation balance_;

  Filters after_facts_, by_neighbours_, unbounded_;
  std::vector<Active> active_;
  std::map<const PluginSpec*, std::unique_ptr<ShapePlugin>> owned_;
  const ShapePlugin* lister_ = nullptr;  // Of `listed_`.
  std::vector<ScoredCount> scored_counts_;
  mutable std::vector<CountBound> bounds_;
};

// Prepares each shape's plugins when they are first needed, and keeps them current.
class Framework {
 public:
  // Edits a copy of a shape's profile, to give it other scores. It must leave the filters alone, and give a plugin that
  // reads no pods one weight for all shapes.
  using Rescoring = std::function<void(const Shape&, SchedulerProfile&)>;

  // The cluster must have the registry's keys. Both must outlive it.
  Framework(Cluster& cluster, const PluginRegistry& registry, Rescoring rescoring = {})
      : registry_(registry), rescoring_(std::move(rescoring)), handle_(cluster) {}

  [[nodiscard]] Cluster& cluster() const { return handle_.cluster(); }
  [[nodiscard]] const PluginRegistry& registry() const { return registry_; }
  // The same plugins. They count and look up everything anew, so --verify shares no stale state with the run.
  [[nodiscard]] Framework Fresh() const { return {cluster(), registry_, rescoring_}; }

  // The reference stays valid, but ask again after a shape is interned or a node changes.
  const ShapePlugins& For(ShapeId shape) {
    handle_.counts().Refresh();
    if (shapes_seen_ != cluster().shapes().size()) NoteNewShapes();
    const ShapePlugins* plugins = shapes_[shape].get();
    return plugins != nullptr && plugins->version_ == version_ ? *plugins : Prepare(shape);
  }

 private:
  struct Rescored {
    Shape shape;
    SchedulerProfile profile;
  };

  void NoteNewShapes();
  const ShapePlugins& Prepare(ShapeId id);
  const Shape& AsScored(ShapeId id);

  const PluginRegistry& registry_;
  Rescoring rescoring_;
  PluginHandle handle_;
  std::size_t shapes_seen_ = 0, version_ = 0;
  IdVector<ShapeId, std::unique_ptr<Rescored>> rescored_;
  IdVector<NodeRulesId, std::unique_ptr<NodeFactsTable>> facts_;
  IdVector<ShapeId, std::unique_ptr<ShapePlugins>> shapes_;
};

}  // namespace fakefleet

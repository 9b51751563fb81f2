#include "sim/scheduler/framework.h"

#include <algorithm>

#include "sim/cluster/trial.h"

namespace fakefleet {
namespace {

void ScaleToPercent(std::span<std::int32_t> scores) {
  const std::int64_t most = std::ranges::max(scores);
  if (most == 0) return;
  for (std::int32_t& score : scores) score = static_cast<std::int32_t>(std::int64_t{100} * score / most);
}

}  // namespace

ShapePlugins::ShapePlugins(Cluster& cluster, ShapeId id, const Shape& shape, NodeFactsTable& facts, SpreadRules spread)
    : cluster_(cluster),
      id_(id),
      shape_(shape),
      facts_(facts),
      resource_score_(shape_, cluster),
      spread_(std::move(spread)) {}

bool ShapePlugins::WaitsFor(const Shape& other) const {
  return std::ranges::any_of(spread_.hard, [&](const auto& each) { return each.count->Counts(other); }) ||
         (!affinity_.wanted.empty() && affinity_.wanted.front()->Counts(other));
}

bool ShapePlugins::filters_by_own_node() const {
  const auto is_by_node = [](const DomainCount* count) { return count->topology().is_by_node; };
  return std::ranges::all_of(spread_.hard, is_by_node, &SpreadRules::Constraint::count) &&
         std::ranges::all_of(affinity_.wanted, is_by_node) && std::ranges::all_of(affinity_.shunned, is_by_node) &&
         std::ranges::all_of(affinity_.shunned_by, is_by_node);
}

std::uint64_t ShapePlugins::SharedState() const {
  std::uint64_t state = 2 * affinity_terms_ + (affinity_.IsFirstOfItsKind() ? 1 : 0);
  for (const SpreadRules::Constraint& each : spread_.hard)
    state = state * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(each.Limit());
  return state;
}

void ShapePlugins::StrikeByNeighbours(std::span<const NodeId> nodes, std::span<std::int32_t> scores) const {
  ForEachBound([&](const DomainCount& count, CountBound bound) { count.StrikeOutside(bound, nodes, scores); });
  if (!filters_by_ports() && shape_.devices.empty()) return;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (scores[i] >= 0 && !(PortsAreFree(nodes[i]) && CardsFit(nodes[i]))) scores[i] = -1;
  }
}

bool ShapePlugins::PortClashes(NodeId node) const {
  bool clash = false;
  cluster_.ForEachPodOn(node, [&](PodId pod) { clash |= AnyClash(shape_.ports, cluster_.ShapeOf(pod).ports); });
  return clash;
}

Verdict ShapePlugins::FilterAsBooked(NodeId node) const {
  if (const Verdict verdict = facts_.Of(node).verdict; verdict != Verdict::kFeasible) return verdict;
  if (!PortsAreFree(node)) return Verdict::kPortInUse;
  if (!cluster_.HasRoom(shape_, node)) {
    const NodeKind& kind = cluster_.nodes().KindOf(node);
    const bool too_small = std::ranges::any_of(shape_.required, [&](const ResourceAmount& need) {
      return need.resource != ResourceId::kPodsId && need.amount > kind.Allocatable(need.resource);
    });
    return too_small ? Verdict::kTooSmall : Verdict::kShortOfResources;
  }
  if (const Verdict verdict = spread_.Filter(node); verdict != Verdict::kFeasible) return verdict;
  if (const Verdict verdict = affinity_.Filter(node); verdict != Verdict::kFeasible) return verdict;
  return CardsFit(node) ? Verdict::kFeasible : Verdict::kCardsDoNotFit;
}

Verdict ShapePlugins::Filter(NodeId node, PodId self, std::vector<ResourceId>* shortages) const {
  if (const auto listed = ListedNodes(self);
      listed && listed->by_name && !std::ranges::binary_search(listed->nodes, node)) {
    return Verdict::kNotNamed;
  }
  const auto filter = [&] {
    const Verdict verdict = FilterAsBooked(node);
    if (shortages != nullptr && (verdict == Verdict::kShortOfResources || verdict == Verdict::kTooSmall)) {
      for (const auto [resource, amount] : shape_.required) {
        // A resource that is short of whole devices is short with the fractions too, and is named once.
        if (cluster_.resources().WithFractions(resource) != resource) continue;
        if (amount > cluster_.Free(node, resource)) shortages->push_back(resource);
      }
    }
    return verdict;
  };
  if (cluster_.has_nominees() && !cluster_.NomineesOf(node).empty()) {
    Probe probe(cluster_);
    for (const PodId nominee : cluster_.NomineesOf(node)) {
      const bool is_booked = cluster_.pods()[nominee].node != kNo<NodeId>;
      if (nominee != self && !is_booked && cluster_.ShapeOf(nominee).priority >= shape_.priority) {
        probe.Place(nominee, node);
      }
    }
    if (const Verdict verdict = filter(); verdict != Verdict::kFeasible) return verdict;
  }
  return filter();
}

std::int64_t ShapePlugins::OwnScore(NodeId node) const {
  const PerPlugin<std::int64_t>& weights = shape_.profile->weights;
  const NodeKind& kind = cluster_.nodes().KindOf(node);
  const std::span<const Amount> requested = cluster_.Requested(node);
  std::int64_t sum = weights[Plugin::kNodeResourcesFit] * resource_score_.Fit(kind, requested) +
                     weights[Plugin::kImageLocality] * facts_.Of(node).image_score;
  if (!resource_score_.balance_terms().empty()) {
    sum += weights[Plugin::kBalancedAllocation] * resource_score_.Balance(kind, requested);
  }
  return sum;
}

void ShapePlugins::ScoreAlone(std::span<const NodeId> feasible, const ScoreSink& sink) const {
  std::vector<std::int32_t> scores(feasible.size());
  const auto report = [&](Plugin plugin, auto score_of) {
    if (shape_.profile->weights[plugin] == 0) return;
    for (std::size_t i = 0; i < feasible.size(); ++i) scores[i] = static_cast<std::int32_t>(score_of(feasible[i]));
    sink(plugin, scores);
  };
  const Nodes& nodes = cluster_.nodes();
  report(Plugin::kNodeResourcesFit,
         [&](NodeId node) { return resource_score_.Fit(nodes.KindOf(node), cluster_.Requested(node)); });
  if (!resource_score_.balance_terms().empty()) {
    report(Plugin::kBalancedAllocation,
           [&](NodeId node) { return resource_score_.Balance(nodes.KindOf(node), cluster_.Requested(node)); });
  }
  report(Plugin::kImageLocality, [&](NodeId node) { return facts_.Of(node).image_score; });
}

void ShapePlugins::ScoreByPreferences(std::span<const NodeId> feasible, const ScoreSink& sink) const {
  const SchedulerProfile& profile = *shape_.profile;
  std::vector<std::int32_t> scores(feasible.size());
  const auto compare = [&](std::int32_t NodeFacts::* fact) {
    for (std::size_t i = 0; i < feasible.size(); ++i) scores[i] = facts_.Of(feasible[i]).*fact;
    ScaleToPercent(scores);
  };
  if (profile.weights[Plugin::kTaintToleration] > 0) {
    compare(&NodeFacts::disliked_taints);
    for (std::int32_t& score : scores) score = 100 - score;
    sink(Plugin::kTaintToleration, scores);
  }
  if (profile.weights[Plugin::kNodeAffinity] > 0 &&
      !(shape_.pod->node_affinity.preferred.empty() && profile.added_affinity.preferred.empty())) {
    compare(&NodeFacts::preferred_weight);
    sink(Plugin::kNodeAffinity, scores);
  }
}

void ShapePlugins::ScoreByComparison(std::span<const NodeId> feasible, const ScoreSink& sink) const {
  ScoreByPreferences(feasible, sink);
  ScoreByNeighbours(feasible, sink, {});
}

void ShapePlugins::RankByComparison(std::span<const NodeId> feasible, const ScoreSink& sink,
                                    std::span<const std::size_t> domains_sampled) const {
  if (!facts_.spread().ranked_alike) ScoreByPreferences(feasible, sink);
  ScoreByNeighbours(feasible, sink, domains_sampled);
}

void ShapePlugins::ScoreByNeighbours(std::span<const NodeId> feasible, const ScoreSink& sink,
                                     std::span<const std::size_t> domains_sampled) const {
  std::vector<std::int32_t> scores(feasible.size());
  if (spread_.Score(feasible, scores, domains_sampled)) sink(Plugin::kPodTopologySpread, scores);
  if (affinity_.Score(feasible, scores)) sink(Plugin::kInterPodAffinity, scores);
}

const Shape& Framework::AsScored(ShapeId id) {
  const Shape& shape = cluster_.shapes()[id];
  if (!rescoring_) return shape;
  std::unique_ptr<Rescored>& copy = rescored_.Reach(id);
  if (!copy) {
    copy = std::make_unique<Rescored>(Rescored{shape, *shape.profile});
    copy->shape.profile = &copy->profile;
    rescoring_(shape, copy->profile);
  }
  return copy->shape;
}

const ShapePlugins& Framework::Prepare(ShapeId id) {
  const Shape& shape = AsScored(id);
  std::unique_ptr<ShapePlugins>& plugins = shapes_[id];
  if (!plugins) {
    std::unique_ptr<NodeFactsTable>& facts = facts_.Reach(shape.rules);
    if (!facts) facts = std::make_unique<NodeFactsTable>(cluster_.shapes()[shape.rules], cluster_.nodes());
    plugins = std::make_unique<ShapePlugins>(cluster_, id, shape, *facts, spread_.For(shape, *facts));
  }
  plugins->affinity_ = affinity_.For(shape);
  plugins->keeps_apart_ =
      plugins->filters_by_ports() ||
      std::ranges::any_of(plugins->affinity_.shunned, [&](const DomainCount* count) { return count->Counts(shape); });
  plugins->affinity_terms_ = affinity_.KnownTerms();
  return *plugins;
}

}  // namespace fakefleet

#include "sim/scheduler/framework.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/core/check.h"
#include "sim/cluster/trial.h"

namespace fakefleet {

void ShapePlugins::Prepare(const PluginRegistry& registry, std::size_t version) {
  const bool is_first = active_.empty();
  version_ = version;
  listed_.reset();
  filters_read_ = Reads::kNodeKind;
  scores_by_neighbours_ = keeps_apart_ = waits_for_pods_ = false;
  scores_by_counts_ = facts_come_first_ = true;
  after_facts_ = by_neighbours_ = unbounded_ = {};
  active_.clear();
  scored_counts_.clear();
  for (std::size_t position = 0; position < registry.specs().size(); ++position) {
    const PluginSpec* const spec = registry.specs()[position];
    const ShapePlugin* plugin = facts_.PluginAt(position);
    const bool is_fact = plugin != nullptr;
    const bool reads_neighbours = !is_fact && spec->prepare != nullptr;
    std::unique_ptr<ShapePlugin> made;
    if (spec == &kNodeResourcesFit) plugin = &fit_;
    if (spec == &kNodeResourcesBalancedAllocation) plugin = &balance_;
    if (reads_neighbours && (is_first || spec->version != nullptr)) {
      made = spec->prepare(shape_, handle_);
      plugin = made.get();
    } else if (const auto known = owned_.find(spec); known != owned_.end()) {
      plugin = known->second.get();
    }
    if (plugin == nullptr) continue;
    const ShapePlugin::Traits& traits = plugin->traits();
    if (!traits.filters && traits.scoring == ShapePlugin::Scoring::kNone) continue;
    if (made) owned_[spec] = std::move(made);

    const Active& active = active_.emplace_back(
        Active{.spec = spec,
               .plugin = plugin,
               .position = position,
               .first_scored_count = scored_counts_.size(),
               .filters = traits.filters && spec->FiltersIn(*shape_.profile),
               .is_own_score = traits.scoring == ShapePlugin::Scoring::kByNode && !reads_neighbours});
    if (reads_neighbours) AddNeighbourPlugin(active);
    if (!active.filters) continue;
    if (auto result = plugin->PreFilter()) Narrow(std::move(*result), *plugin);
    if (is_fact && !after_facts_.empty()) facts_come_first_ = false;
    if (!is_fact) after_facts_.push_back(plugin);
  }
}

// A plugin that lists no counts is not taken at its word that it reads only those.
void ShapePlugins::AddNeighbourPlugin(const Active& active) {
  const ShapePlugin::Traits& traits = active.plugin->traits();
  Reads reads = std::max(Reads::kNodePods, traits.reads.value_or(active.spec->reads));
  if (traits.scoring != ShapePlugin::Scoring::kNone && active.spec->WeightIn(*shape_.profile) > 0) {
    active.plugin->ListScoredCounts(scored_counts_);
    scores_by_neighbours_ = true;
    scores_by_counts_ &= reads == Reads::kDomains && scored_counts_.size() > active.first_scored_count;
  }
  if (!active.filters) return;
  bounds_.clear();
  active.plugin->ListBounds(bounds_);
  if (reads == Reads::kDomains && bounds_.empty()) reads = Reads::kCluster;
  filters_read_ = std::max(filters_read_, reads);
  keeps_apart_ |= traits.keeps_apart;
  waits_for_pods_ |= traits.waits_for_pods;
  by_neighbours_.push_back(active.plugin);
  if (reads != Reads::kDomains) unbounded_.push_back(active.plugin);
}

// The first refusal wins. Lists that kube-scheduler makes are intersected, and outrank one that is only a short cut.
void ShapePlugins::Narrow(PreFilterResult result, const ShapePlugin& plugin) {
  Check(result.refusal.empty() || (result.by_name() && result.nodes.empty()), "a refusal leaves the pod no node");
  if (listed_ && (!listed_->refusal.empty() || !result.by_name())) return;
  std::erase_if(result.nodes, [this](NodeId node) { return IsUnlisted(node); });
  listed_ = std::make_unique<PreFilterResult>(std::move(result));
  lister_ = &plugin;
}

bool ShapePlugins::WaitsFor(const Shape& other) const {
  return std::ranges::any_of(by_neighbours_, [&](const ShapePlugin* plugin) {
    return plugin->traits().waits_for_pods && plugin->WaitsFor(other);
  });
}

std::span<const CountBound> ShapePlugins::Bounds() const {
  if (!filters_by_other_nodes()) return {};
  bounds_.clear();
  for (const ShapePlugin* plugin : by_neighbours_) plugin->ListBounds(bounds_);
  return bounds_;
}

bool ShapePlugins::filters_by_own_node() const {
  return filters_read_ < Reads::kCluster &&
         std::ranges::all_of(Bounds(), [](const CountBound& bound) { return bound.count->topology().is_by_node; });
}

std::uint64_t ShapePlugins::BoundsDigest() const {
  std::uint64_t digest = version_;
  for (const CountBound& bound : Bounds()) {
    for (const std::int32_t end : {bound.fewest, bound.most}) {
      digest = digest * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(end);
    }
  }
  return digest;
}

void ShapePlugins::StrikeByNeighbours(std::span<const NodeId> nodes, std::span<std::int32_t> scores) const {
  for (const CountBound& bound : Bounds()) bound.Strike(nodes, scores);
  if (unbounded_.empty()) return;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (scores[i] >= 0 && !Passes(unbounded_, nodes[i])) scores[i] = -1;
  }
}

ShapePlugins::Objection ShapePlugins::FilterAsBooked(NodeId node, bool uses_facts,
                                                     std::vector<ResourceId>* shortages) const {
  Objection found;
  const auto objects = [&, as_it_is = AsItIs(cluster_.nodes(), node)](const ShapePlugin* plugin) {
    found = {plugin->Filter(as_it_is), plugin};
    return found.verdict != Verdict::kFeasible;
  };
  const Verdict of_facts = facts_.Of(node).verdict;
  if (of_facts != Verdict::kFeasible && uses_facts) return {of_facts};
  const bool is_refused =
      of_facts == Verdict::kFeasible
          ? std::ranges::any_of(after_facts_, objects)
          : std::ranges::any_of(active_, [&](const Active& each) { return each.filters && objects(each.plugin); });
  if (is_refused && shortages != nullptr && found.plugin == &fit_) fit_.ListShortages(node, *shortages);
  return found;
}

ShapePlugins::Objection ShapePlugins::Object(NodeId node, PodId self, bool uses_facts,
                                             std::vector<ResourceId>* shortages) const {
  if (const auto listed = ListedNodes(self); listed && listed->by_name()) {
    if (!std::ranges::binary_search(listed->nodes, node)) return {listed->others, lister_};
    if (IsUnlisted(node)) return {listed_->others, lister_};
  }
  if (cluster_.has_nominees() && !cluster_.NomineesOf(node).empty()) {
    Probe probe(cluster_);
    for (const PodId nominee : cluster_.NomineesOf(node)) {
      const bool is_booked = cluster_.pods()[nominee].node != kNo<NodeId>;
      if (nominee != self && !is_booked && cluster_.ShapeOf(nominee).priority >= shape_.priority) {
        probe.Place(nominee, node);
      }
    }
    const Objection found = FilterAsBooked(node, uses_facts, shortages);
    if (found.verdict != Verdict::kFeasible) return found;
  }
  return FilterAsBooked(node, uses_facts, shortages);
}

Verdict ShapePlugins::Filter(NodeId node, PodId self, std::vector<ResourceId>* shortages) const {
  return Object(node, self, facts_come_first_, shortages).verdict;
}

std::string ShapePlugins::Explain(NodeId node, PodId self, const PodTemplate& pod) const {
  std::vector<ResourceId> shortages;
  auto [verdict, plugin] = Object(node, self, /*uses_facts=*/false, &shortages);
  if (verdict == Verdict::kFeasible) return "";
  if (verdict == kNotNamed) plugin = std::ranges::find(active_, &kNodeAffinity, &Active::spec)->plugin;
  return fmt::to_string(fmt::join(plugin->Explain({node, verdict, shortages, pod}), "; "));
}

std::vector<Relaxation> ShapePlugins::Relax(const PodTemplate& pod, NodeId node) const {
  std::vector<Relaxation> changes;
  for (const Active& each : active_) std::ranges::move(each.plugin->Relax(pod, node), std::back_inserter(changes));
  return changes;
}

std::int64_t ShapePlugins::OwnScore(NodeId node) const {
  const PerPlugin<std::int64_t>& weights = shape_.profile->weights;
  const NodeAs as_it_is = AsItIs(cluster_.nodes(), node);
  std::int64_t sum = weights[Plugin::kNodeResourcesFit] * fit_.Score(as_it_is) + facts_.Of(node).score;
  if (!balance_.terms().empty()) sum += weights[Plugin::kBalancedAllocation] * balance_.Score(as_it_is);
  return sum;
}

void ShapePlugins::Score(Scores which, std::span<const NodeId> feasible, const ScoreSink& sink,
                         std::span<const std::size_t> domains) const {
  std::vector<std::int32_t> scores(feasible.size());
  for (const Active& each : active_) {
    if (each.plugin->traits().scoring == ShapePlugin::Scoring::kNone) continue;
    const std::int64_t weight = each.spec->WeightIn(*shape_.profile);
    if (weight == 0 || (each.is_own_score && which != Scores::kAll)) continue;
    if (!each.is_own_score && each.spec->reads < Reads::kNodePods) {
      if (which == Scores::kTelling && facts_.summary().ranked_alike) continue;
      for (std::size_t i = 0; i < feasible.size(); ++i) scores[i] = facts_.RawScore(each.position, feasible[i]);
      each.plugin->Normalise(scores);
    } else if (!each.plugin->ScoreAll(feasible, scores,
                                      domains.subspan(domains.empty() ? 0 : each.first_scored_count))) {
      continue;
    }
    sink(each.spec->name, weight, scores);
  }
}

void Framework::NoteNewShapes() {
  shapes_seen_ = cluster().shapes().size();
  shapes_.Reach(IdAt<ShapeId>(shapes_seen_ - 1));
  version_ = 0;
  for (const PluginSpec* spec : registry_.specs()) version_ += spec->version == nullptr ? 0 : spec->version(handle_);
}

const Shape& Framework::AsScored(ShapeId id) {
  const Shape& shape = cluster().shapes()[id];
  if (!rescoring_) return shape;
  std::unique_ptr<Rescored>& copy = rescored_.Reach(id);
  copy = std::make_unique<Rescored>(Rescored{shape, *shape.profile});
  copy->shape.profile = &copy->profile;
  rescoring_(shape, copy->profile);
  return copy->shape;
}

const ShapePlugins& Framework::Prepare(ShapeId id) {
  std::unique_ptr<ShapePlugins>& plugins = shapes_[id];
  if (!plugins) {
    const Shape& shape = AsScored(id);
    std::unique_ptr<NodeFactsTable>& facts = facts_.Reach(shape.rules);
    if (!facts) {
      facts = std::make_unique<NodeFactsTable>(cluster().shapes()[shape.rules], *shape.profile, registry_, handle_);
    }
    plugins = std::make_unique<ShapePlugins>(id, shape, *facts, handle_);
  }
  plugins->Prepare(registry_, version_);
  return *plugins;
}

}  // namespace fakefleet

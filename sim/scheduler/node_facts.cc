#include "sim/scheduler/node_facts.h"

namespace fakefleet {

NodeFactsTable::NodeFactsTable(const Shape& rules, const SchedulerProfile& profile, const PluginRegistry& registry,
                               PluginHandle& handle)
    : nodes_(handle.cluster().nodes()), profile_(profile), registry_(registry), raw_(registry.specs().size()) {
  for (const PluginSpec* spec : registry.specs()) {
    plugins_.push_back(spec->reads < Reads::kNodePods ? spec->prepare(rules, handle) : nullptr);
    if (!plugins_.back()) continue;
    const ShapePlugin::Traits& traits = plugins_.back()->traits();
    const bool stands_alone = traits.scoring == ShapePlugin::Scoring::kByNode;
    if (stands_alone) highest_score_ += static_cast<std::int32_t>(100 * spec->WeightIn(profile));
    if (!traits.filters && traits.scoring == ShapePlugin::Scoring::kNone) continue;
    const auto list = traits.filters && spec->FiltersIn(profile) ? plugins_.back()->PreFilter() : std::nullopt;
    if (list) lists_.push_back(*list);
    if (traits.reads.value_or(spec->reads) == Reads::kNodeKind && !(list && list->by_name())) continue;
    // A survey of the kinds then says nothing of this plugin.
    by_node_ = true;
    summary_.all_alike = false;
    summary_.ranked_alike &= traits.scoring != ShapePlugin::Scoring::kNormalised;
    summary_.scores |= stands_alone;
  }
}

NodeFacts NodeFactsTable::Evaluate(NodeAs node) {
  NodeFacts facts;
  for (const PreFilterResult& list : lists_) {
    if (list.Excludes(node.node)) facts.verdict = list.others;
  }
  for (std::size_t i = 0; i < plugins_.size(); ++i) {
    if (!plugins_[i]) continue;
    const PluginSpec& spec = *registry_.specs()[i];
    const ShapePlugin::Traits& traits = plugins_[i]->traits();
    if (facts.verdict == Verdict::kFeasible && traits.filters && spec.FiltersIn(profile_)) {
      facts.verdict = plugins_[i]->Filter(node);
    }
    if (traits.scoring == ShapePlugin::Scoring::kNormalised) raw_[i] = plugins_[i]->Score(node);
    if (traits.scoring == ShapePlugin::Scoring::kByNode) {
      facts.score += static_cast<std::int32_t>(spec.WeightIn(profile_) * plugins_[i]->Score(node));
    }
  }
  const auto [entry, is_new] = preference_ids_.try_emplace(raw_, preferences_.size());
  if (is_new) preferences_.push_back(&entry->first);
  facts.preference = entry->second;
  return facts;
}

NodeFacts NodeFactsTable::Learn(std::size_t slot, NodeId node) {
  const NodeFacts facts = Evaluate(AsItIs(nodes_, node));
  if (!lists_.empty()) return facts;  // A table of all nodes for each pinned pod would cost more than it saves.
  if (slot >= known_.size()) known_.resize(by_node_ ? nodes_.size() : nodes_.kind_count());
  known_[slot] = {nodes_.KindIdOf(node), facts};
  return facts;
}

void NodeFactsTable::Survey() {
  for (; kinds_surveyed_ < nodes_.kind_count(); ++kinds_surveyed_) {
    const auto kind = IdAt<NodeKindId>(kinds_surveyed_);
    const NodeFacts facts = Evaluate({nodes_.Kind(kind).example, kind});
    summary_.scores |= facts.score > 0;
    if (facts.verdict != Verdict::kFeasible && !by_node_) {
      summary_.all_alike = false;
      continue;
    }
    if (!first_passing_) first_passing_ = facts;
    summary_.all_alike &= facts == *first_passing_;
    summary_.ranked_alike &= facts.preference == first_passing_->preference;
  }
}

}  // namespace fakefleet

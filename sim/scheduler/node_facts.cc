#include "sim/scheduler/node_facts.h"

#include <algorithm>

#include "models/kube/tolerations.h"

namespace fakefleet {
namespace {

using Names = std::set<std::string>;

bool MatchesAny(const std::vector<NodeSelectorTerm>& terms, const Nodes& nodes, NodeAs node) {
  return terms.empty() || std::ranges::any_of(terms, [&](const auto& term) { return Matches(term, nodes, node); });
}

bool TellsLikeNodesApart(const NodeAffinity& affinity, const Nodes& nodes) {
  const auto tells = [&](const NodeSelectorTerm& term) {
    return !term.fields.empty() ||
           std::ranges::any_of(term.expressions, [&](const auto& each) { return nodes.VariesWithinKind(each.key); });
  };
  return std::ranges::any_of(affinity.required, tells) ||
         std::ranges::any_of(affinity.preferred, tells, &PreferredNodeTerm::term);
}

// The values that the terms allow `key` to have, if every term restricts it to a list.
std::optional<Names> ListedValues(const std::vector<NodeSelectorTerm>& terms,
                                  std::vector<Requirement> NodeSelectorTerm::* part, std::string_view key) {
  if (terms.empty()) return std::nullopt;
  Names in_any;
  for (const NodeSelectorTerm& term : terms) {
    std::optional<Names> in_all;
    for (const Requirement& requirement : term.*part) {
      if (requirement.key != key || requirement.op != SelectorOperator::kIn) continue;
      if (!in_all) in_all.emplace(requirement.values.begin(), requirement.values.end());
      std::erase_if(*in_all, [&](const std::string& value) { return !requirement.HoldsFor(value); });
    }
    if (!in_all) return std::nullopt;
    in_any.merge(*in_all);
  }
  return in_any;
}

std::optional<std::vector<NodeId>> PinnedNodes(const NodeRules& rules, const std::optional<Names>& names,
                                               const Nodes& nodes) {
  std::set<NodeId> pinned;
  if (names) {
    for (const std::string& name : *names) {
      if (const auto node = nodes.Find(name)) pinned.insert(*node);
    }
  } else {
    auto hostnames = ListedValues(rules.affinity.required, &NodeSelectorTerm::expressions, kHostnameLabel);
    if (const auto selected = FindLabel(rules.selector, kHostnameLabel)) hostnames = Names{std::string(*selected)};
    if (!hostnames) return std::nullopt;
    for (const std::string& hostname : *hostnames) {
      for (const NodeId node : nodes.WithHostname(hostname)) pinned.insert(node);
    }
  }
  return std::vector(pinned.begin(), pinned.end());
}

std::uint8_t ImageScore(const NodeRules& rules, const Nodes& nodes, const NodeTemplate& node) {
  if (rules.images.empty()) return 0;
  constexpr std::int64_t kLeast = 23 << 20;
  const auto most = (std::int64_t{1000} << 20) * static_cast<std::int64_t>(rules.images.size());
  std::int64_t bytes = 0;
  for (const std::string& image : rules.images) {
    const auto present = node.image_bytes.find(image);
    if (present == node.image_bytes.end()) continue;
    const double spread = static_cast<double>(nodes.CountWithImage(image)) / static_cast<double>(nodes.size());
    const double scaled = std::min(static_cast<double>(present->second) * spread, static_cast<double>(most));
    bytes += static_cast<std::int64_t>(scaled);
  }
  return static_cast<std::uint8_t>(100 * (std::clamp(bytes, kLeast, most) - kLeast) / (most - kLeast));
}

}  // namespace

bool Clash(const HostPort& a, const HostPort& b) {
  return a.port == b.port && a.protocol == b.protocol && (a.ip == b.ip || a.ip == "0.0.0.0" || b.ip == "0.0.0.0");
}

bool AnyClash(const std::vector<HostPort>& some, const std::vector<HostPort>& others) {
  return std::ranges::find_first_of(some, others, Clash) != some.end();
}

bool Matches(const NodeSelectorTerm& term, const Nodes& nodes, NodeAs node) {
  const auto label_holds = [&](const Requirement& each) { return each.HoldsFor(nodes.Label(node, each.key)); };
  const auto name_holds = [&](const Requirement& each) { return each.HoldsFor(nodes.Name(node.node)); };
  return !(term.expressions.empty() && term.fields.empty()) && std::ranges::all_of(term.expressions, label_holds) &&
         std::ranges::all_of(term.fields, name_holds);
}

NodeFactsTable::NodeFactsTable(const NodeRules& rules, const Nodes& nodes)
    : rules_(rules),
      nodes_(nodes),
      by_node_(TellsLikeNodesApart(rules.affinity, nodes) ||
               TellsLikeNodesApart(rules.profile->added_affinity, nodes) ||
               std::ranges::any_of(rules.selector, [&](const auto& it) { return nodes.VariesWithinKind(it.first); })) {
  if (!rules.profile->filters[Plugin::kNodeAffinity]) return;
  names_ = ListedValues(rules.affinity.required, &NodeSelectorTerm::fields, "metadata.name");
  pinned_ = PinnedNodes(rules, names_, nodes);
}

NodeFacts NodeFactsTable::Evaluate(NodeAs node) const {
  const NodeTemplate& object = nodes_.Kind(node.kind).node();
  NodeFacts facts{.image_score = ImageScore(rules_, nodes_, object)};
  facts.selected =
      std::ranges::all_of(rules_.selector, [&](const auto& it) { return nodes_.Label(node, it.first) == it.second; }) &&
      MatchesAny(rules_.affinity.required, nodes_, node);
  for (const Taint& taint : object.taints) {
    if (AnyTolerates(rules_.tolerations, taint)) continue;
    if (taint.effect == TaintEffect::kPreferNoSchedule) {
      ++facts.disliked_taints;
    } else {
      facts.tolerated = false;
    }
  }
  for (const NodeAffinity* affinity : {&rules_.affinity, &rules_.profile->added_affinity}) {
    for (const PreferredNodeTerm& preferred : affinity->preferred) {
      if (Matches(preferred.term, nodes_, node)) facts.preferred_weight += preferred.weight;
    }
  }
  facts.verdict = FirstObjection(facts, node);
  return facts;
}

Verdict NodeFactsTable::FirstObjection(const NodeFacts& facts, NodeAs node) const {
  const PerPlugin<bool>& runs = rules_.profile->filters;
  if (names_ && !std::ranges::binary_search(*pinned_, node.node)) return Verdict::kNotNamed;
  if (runs[Plugin::kNodeUnschedulable] && nodes_.Kind(node.kind).node().unschedulable &&
      !AnyTolerates(rules_.tolerations, {.key = "node.kubernetes.io/unschedulable"})) {
    return Verdict::kUnschedulable;
  }
  if (runs[Plugin::kTaintToleration] && !facts.tolerated) return Verdict::kTainted;
  if (runs[Plugin::kNodeAffinity]) {
    if (!MatchesAny(rules_.profile->added_affinity.required, nodes_, node)) return Verdict::kEnforcedAffinity;
    if (!facts.selected) return Verdict::kNodeAffinity;
  }
  if (!rules_.whole_cards_of.empty() && nodes_.Kind(node.kind).machine->OffersPartsOfCards(rules_.whole_cards_of)) {
    return Verdict::kCardsAreDivided;
  }
  return Verdict::kFeasible;
}

NodeFacts NodeFactsTable::Learn(std::size_t slot, NodeId node) {
  const NodeFacts facts = Evaluate({node, nodes_.KindIdOf(node)});
  if (pinned_) return facts;  // A table of all nodes for each pinned pod would cost more than it saves.
  if (slot >= known_.size()) known_.resize(by_node_ ? nodes_.size() : nodes_.kind_count());
  known_[slot] = {nodes_.KindIdOf(node), facts};
  return facts;
}

void NodeFactsTable::Survey() {
  if (by_node_) {
    spread_.all_alike = false;
    spread_.ranked_alike &= rules_.affinity.preferred.empty() && rules_.profile->added_affinity.preferred.empty();
  }
  for (; kinds_surveyed_ < nodes_.kind_count(); ++kinds_surveyed_) {
    const auto kind = IdAt<NodeKindId>(kinds_surveyed_);
    const NodeFacts facts = Evaluate({nodes_.Kind(kind).example, kind});
    if (facts.verdict != Verdict::kFeasible && !by_node_) {
      spread_.all_alike = false;
      continue;
    }
    if (!first_passing_) first_passing_ = facts;
    spread_.all_alike &= facts == *first_passing_;
    spread_.ranked_alike &= facts.disliked_taints == first_passing_->disliked_taints &&
                            facts.preferred_weight == first_passing_->preferred_weight;
  }
}

}  // namespace fakefleet

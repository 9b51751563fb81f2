#include <fmt/format.h>

#include <set>

#include "sim/scheduler/plugins/node_matching.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kNotSelected{"node(s) didn't match Pod's node affinity/selector",
                                    FilterReason::Cause::kUnresolvable};
constexpr FilterReason kEnforcedAffinity{"node(s) didn't match scheduler-enforced node affinity",
                                         FilterReason::Cause::kUnresolvable};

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

class NodeAffinityPlugin : public ShapePlugin {
 public:
  NodeAffinityPlugin(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    if (!own_.preferred.empty() || !added_.preferred.empty()) traits_.scoring = Scoring::kNormalised;
    if (!TellsLikeNodesApart(*shape.pod, nodes_) && !TellsLikeNodesApart(added_, nodes_)) {
      traits_.reads = Reads::kNodeKind;
    }
  }

  std::optional<PreFilterResult> PreFilter() const override {
    std::set<NodeId> listed;
    if (const auto names = ListedValues(own_.required, &NodeSelectorTerm::fields, "metadata.name")) {
      for (const std::string& name : *names) {
        if (const auto node = nodes_.Find(name)) listed.insert(*node);
      }
      return {{{listed.begin(), listed.end()}, kNotNamed, names->empty() ? "pod affinity terms conflict" : ""}};
    }
    auto hostnames = ListedValues(own_.required, &NodeSelectorTerm::expressions, kHostnameLabel);
    if (const auto one = FindLabel(shape_.pod->node_selector, kHostnameLabel)) hostnames = Names{std::string(*one)};
    if (!hostnames) return std::nullopt;
    for (const std::string& hostname : *hostnames) {
      for (const NodeId node : nodes_.WithHostname(hostname)) listed.insert(node);
    }
    return PreFilterResult{.nodes = {listed.begin(), listed.end()}};
  }

  Verdict Filter(NodeAs node) const override {
    if (!MatchesAny(added_.required, nodes_, node)) return kEnforcedAffinity;
    return Selects(*shape_.pod, nodes_, node) ? Verdict::kFeasible : kNotSelected;
  }

  std::int32_t Score(NodeAs node) const override {
    std::int32_t sum = 0;
    for (const NodeAffinity* affinity : {&own_, &added_}) {
      for (const auto& each : affinity->preferred) sum += Matches(each.term, nodes_, node) ? each.weight : 0;
    }
    return sum;
  }
  void Normalise(std::span<std::int32_t> scores) const override { ScaleToPercent(scores); }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    const auto& [node, verdict, shortages, pod] = rejection;
    const bool is_own = verdict != kEnforcedAffinity;
    std::vector<std::string> parts;
    for (const auto& [key, value] : UnmatchedEntries(is_own ? pod.node_selector : Labels{}, nodes_, node)) {
      parts.push_back(fmt::format("needs {}={}, {}", key, value, WhatNodeHas(node, key)));
    }
    const NodeSelectorTerm failed = NearestTerm((is_own ? pod.node_affinity : added_).required, nodes_, node).failed;
    for (const Requirement& each : failed.expressions) {
      parts.push_back(fmt::format("needs {}, {}", Spell(each), WhatNodeHas(node, each.key)));
    }
    for (const Requirement& each : failed.fields) parts.push_back("needs " + Spell(each));
    return parts;
  }

  static std::optional<KubeletRefusal> Admit(const Cluster& cluster, PodId pod, const PodTemplate& written) {
    if (Selects(written, cluster.nodes(), AsItIs(cluster.nodes(), cluster.pods()[pod].node))) return std::nullopt;
    return FailedPredicate("NodeAffinity", kNotSelected.text);
  }

 private:
  [[nodiscard]] std::string WhatNodeHas(NodeId node, const std::string& key) const {
    if (key == kHostnameLabel) return "is another host";  // Its own name would keep like nodes from being grouped.
    const auto value = nodes_.Label(node, key);
    return value ? fmt::format("has {}", *value) : "has no such label";
  }

  const Nodes& nodes_ = cluster_.nodes();
  const NodeAffinity& own_ = shape_.pod->node_affinity;
  const NodeAffinity& added_ = shape_.profile->added_affinity;
};

std::size_t SizeOf(const NodeSelectorTerm& term) { return term.expressions.size() + term.fields.size(); }

}  // namespace

bool Matches(const NodeSelectorTerm& term, const Nodes& nodes, NodeAs node) {
  const auto label_holds = [&](const Requirement& each) { return each.HoldsFor(nodes.Label(node, each.key)); };
  const auto name_holds = [&](const Requirement& each) { return each.HoldsFor(nodes.Name(node.node)); };
  return SizeOf(term) > 0 && std::ranges::all_of(term.expressions, label_holds) &&
         std::ranges::all_of(term.fields, name_holds);
}

bool Selects(const PodTemplate& pod, const Nodes& nodes, NodeAs node) {
  const auto has = [&](const auto& entry) { return nodes.Label(node, entry.first) == entry.second; };
  return std::ranges::all_of(pod.node_selector, has) && MatchesAny(pod.node_affinity.required, nodes, node);
}

bool TellsLikeNodesApart(const PodTemplate& pod, const Nodes& nodes) {
  return TellsLikeNodesApart(pod.node_affinity, nodes) ||
         std::ranges::any_of(pod.node_selector, [&](const auto& entry) { return nodes.VariesWithinKind(entry.first); });
}

Labels UnmatchedEntries(Labels selector, const Nodes& nodes, NodeId node) {
  std::erase_if(selector, [&](const auto& entry) { return nodes.Label(node, entry.first) == entry.second; });
  return selector;
}

NearMiss NearestTerm(const std::vector<NodeSelectorTerm>& terms, const Nodes& nodes, NodeId node) {
  std::optional<NearMiss> nearest;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (SizeOf(terms[i]) == 0) continue;
    NodeSelectorTerm failed = terms[i];
    std::erase_if(failed.expressions, [&](const auto& each) { return each.HoldsFor(nodes.Label(node, each.key)); });
    std::erase_if(failed.fields, [&](const auto& each) { return each.HoldsFor(nodes.Name(node)); });
    if (!nearest || SizeOf(failed) < SizeOf(nearest->failed)) nearest = {i, std::move(failed)};
  }
  return nearest.value_or(NearMiss{});
}

std::string Spell(const Requirement& requirement) {
  constexpr std::array<std::string_view, 6> kOperators{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  const auto& [key, op, values] = requirement;
  if (op == SelectorOperator::kIn && values.size() == 1) return fmt::format("{}={}", key, values.front());
  const std::string test = fmt::format("{} {}", key, kOperators.at(static_cast<std::size_t>(op)));
  return values.empty() ? test : fmt::format("{} ({})", test, fmt::join(values, ", "));
}

const PluginSpec kNodeAffinity{.name = Name(Plugin::kNodeAffinity),
                               .id = Plugin::kNodeAffinity,
                               .reads = Reads::kNodeName,
                               .compare = CompareBy<&PodTemplate::node_selector, &PodTemplate::node_affinity>,
                               .prepare = Prepare<NodeAffinityPlugin>,
                               .admit = NodeAffinityPlugin::Admit,
                               .admit_order = 2};

}  // namespace fakefleet

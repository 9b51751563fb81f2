#include "sim/explain/obstacles.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "models/kube/tolerations.h"

namespace fakefleet {
namespace {

std::size_t Size(const NodeSelectorTerm& term) { return term.expressions.size() + term.fields.size(); }

std::string WhatNodeHas(const Nodes& nodes, NodeId node, const std::string& key) {
  if (key == kHostnameLabel) return "is another host";  // Its own name would keep like nodes from being grouped.
  const auto value = nodes.Label(node, key);
  return value ? fmt::format("has {}", *value) : "has no such label";
}

std::string CardDetail(const DeviceNeed& need, const ResourceTable& resources) {
  std::vector<std::string> amounts;
  for (const auto [capacity, amount] : need.each) {
    const std::string& name = resources.Name(capacity);
    amounts.push_back(fmt::format("{} {}", resources.Format(capacity, amount), name.substr(name.find('/') + 1)));
  }
  return fmt::format("needs {} free on {}", fmt::join(amounts, ", "),
                     need.count == 1 ? "one card" : fmt::format("each of {} cards", need.count));
}

}  // namespace

std::string Spell(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, Name(taint.effect));
}

std::string Spell(const Requirement& requirement) {
  constexpr std::array<std::string_view, 6> kOperators{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  const auto& [key, op, values] = requirement;
  if (op == SelectorOperator::kIn && values.size() == 1) return fmt::format("{}={}", key, values.front());
  const std::string test = fmt::format("{} {}", key, kOperators.at(static_cast<std::size_t>(op)));
  return values.empty() ? test : fmt::format("{} ({})", test, fmt::join(values, ", "));
}

std::string Spell(const HostPort& port) { return fmt::format("{}/{}", port.port, port.protocol); }

std::string Spell(const PodAffinityTerm& term) {
  std::vector<std::string> tests;
  const LabelSelector selector = term.selector.value_or(LabelSelector{});
  tests.reserve(selector.requirements.size());
  for (const Requirement& each : selector.requirements) tests.push_back(Spell(each));
  return fmt::format("pods{}{} per {}", tests.empty() ? "" : " with ", fmt::join(tests, ", "), term.topology_key);
}

NearMiss NearestTerm(const std::vector<NodeSelectorTerm>& terms, const Nodes& nodes, NodeId node) {
  std::optional<NearMiss> nearest;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (Size(terms[i]) == 0) continue;
    NodeSelectorTerm failed = terms[i];
    std::erase_if(failed.expressions, [&](const auto& each) { return each.HoldsFor(nodes.Label(node, each.key)); });
    std::erase_if(failed.fields, [&](const auto& each) { return each.HoldsFor(nodes.Name(node)); });
    if (!nearest || Size(failed) < Size(nearest->failed)) nearest = {i, std::move(failed)};
  }
  return nearest.value_or(NearMiss{});
}

Obstacles::Obstacles(Cluster& cluster, const ShapePlugins& plugins, const PodTemplate& pod)
    : cluster_(cluster), shape_(plugins.shape()), pod_(pod), counts_(cluster), affinity_maker_(cluster, counts_) {
  if (!plugins.filters_by_other_nodes()) return;
  spread_ = SpreadRulesMaker(counts_).For(shape_, plugins.facts());
  if (!spread_.hard.empty()) {
    std::ranges::copy_if(pod.spread, std::back_inserter(hard_spread_), &SpreadConstraint::required);
  }
  affinity_maker_.KnownTerms();
  affinity_ = affinity_maker_.For(shape_);
}

std::vector<Taint> Obstacles::Taints(NodeId node) const {
  std::vector<Taint> taints = cluster_.nodes().KindOf(node).node().taints;
  std::erase_if(taints, [&](const Taint& taint) {
    return taint.effect == TaintEffect::kPreferNoSchedule || AnyTolerates(pod_.tolerations, taint);
  });
  return taints;
}

Labels Obstacles::SelectorEntries(NodeId node) const {
  Labels failed = pod_.node_selector;
  std::erase_if(failed, [&](const auto& entry) { return cluster_.nodes().Label(node, entry.first) == entry.second; });
  return failed;
}

std::vector<HostPort> Obstacles::Ports(NodeId node) const {
  std::vector<HostPort> clashing;
  for (const HostPort& wanted : shape_.ports) {
    bool clash = false;
    cluster_.ForEachPodOn(node, [&](PodId other) {
      for (const HostPort& taken : cluster_.ShapeOf(other).ports) clash |= Clash(taken, wanted);
    });
    if (clash) clashing.push_back(wanted);
  }
  return clashing;
}

bool Obstacles::BreaksSpread(NodeId node, std::size_t index) const {
  return SpreadRules{.hard = {spread_.hard[index]}}.Filter(node) != Verdict::kFeasible;
}

std::vector<SpreadConstraint> Obstacles::Spread(NodeId node) const {
  std::vector<SpreadConstraint> broken;
  for (std::size_t i = 0; i < std::min(hard_spread_.size(), spread_.hard.size()); ++i) {
    if (BreaksSpread(node, i)) broken.push_back(hard_spread_[i]);
  }
  return broken;
}

std::vector<PodAffinityTerm> Obstacles::AntiAffinity(NodeId node) const {
  std::vector<PodAffinityTerm> broken;
  for (std::size_t i = 0; i < std::min(affinity_.shunned.size(), pod_.anti_affinity.required.size()); ++i) {
    if (affinity_.shunned[i]->Around(node) > 0) broken.push_back(pod_.anti_affinity.required[i]);
  }
  return broken;
}

bool Obstacles::LacksCompany(NodeId node) const { return affinity_.Filter(node) == Verdict::kPodAffinity; }

std::vector<std::string> Obstacles::SelectorDetail(NodeId node, const Labels& entries,
                                                   const NodeAffinity& affinity) const {
  const Nodes& nodes = cluster_.nodes();
  std::vector<std::string> parts;
  for (const auto& [key, value] : entries) {
    parts.push_back(fmt::format("needs {}={}, {}", key, value, WhatNodeHas(nodes, node, key)));
  }
  const NodeSelectorTerm failed = NearestTerm(affinity.required, nodes, node).failed;
  for (const Requirement& each : failed.expressions) {
    parts.push_back(fmt::format("needs {}, {}", Spell(each), WhatNodeHas(nodes, node, each.key)));
  }
  for (const Requirement& each : failed.fields) parts.push_back("needs " + Spell(each));
  return parts;
}

std::string Obstacles::ShortageDetail(NodeId node, ResourceId resource) const {
  const ResourceTable& resources = cluster_.resources();
  const Amount need = shape_.Booked(resource);
  const Amount all = cluster_.nodes().KindOf(node).Allocatable(resource);
  const Amount free = cluster_.Free(node, resource);
  const std::string needs = fmt::format("{}: needs {}", resources.Name(resource), resources.Format(resource, need));
  if (all == Amount{}) return needs + ", the node has none";
  return fmt::format("{}, {} of {} free{}", needs, resources.Format(resource, std::max(free, Amount{})),
                     resources.Format(resource, all), free >= need ? " but kept for a nominated pod" : "");
}

std::string Obstacles::SpreadDetail(NodeId node, std::size_t index) const {
  const SpreadRules::Constraint& rule = spread_.hard[index];
  const std::string key = index < hard_spread_.size() ? hard_spread_[index].topology_key : "default constraint";
  if (!rule.count->HasLabel(node)) return key + ": the node has no such label";
  const std::int32_t least = rule.count->counted_domains() < rule.min_domains ? 0 : rule.count->least();
  const std::int32_t here = rule.count->Around(node) + (rule.matches_itself ? 1 : 0);
  return fmt::format("{}: skew would be {} ({} here, {} in the emptiest), maxSkew is {}", key, here - least, here,
                     least, rule.max_skew);
}

std::string Obstacles::Detail(NodeId node, Verdict verdict, std::span<const ResourceId> shortages) const {
  std::vector<std::string> parts;
  switch (verdict) {
    case Verdict::kFeasible:
      break;
    case Verdict::kUnschedulable:
      return "cordoned";
    case Verdict::kTainted:
      for (const Taint& taint : Taints(node)) parts.push_back("taint " + Spell(taint));
      break;
    case Verdict::kEnforcedAffinity:
      parts = SelectorDetail(node, {}, shape_.profile->added_affinity);
      break;
    case Verdict::kNotNamed:
    case Verdict::kNodeAffinity:
      parts = SelectorDetail(node, SelectorEntries(node), pod_.node_affinity);
      break;
    case Verdict::kCardsAreDivided:
      return "its job takes whole cards, and these are MIG instances or replicas";
    case Verdict::kPortInUse:
      for (const HostPort& port : Ports(node)) parts.push_back(fmt::format("host port {} is taken", Spell(port)));
      break;
    case Verdict::kShortOfResources:
    case Verdict::kTooSmall:
      for (const ResourceId resource : shortages) parts.push_back(ShortageDetail(node, resource));
      break;
    case Verdict::kCardsDoNotFit:
      for (const DeviceNeed& need : shape_.devices) parts.push_back(CardDetail(need, cluster_.resources()));
      parts.emplace_back("the node has enough only in total");
      break;
    case Verdict::kSpreadLabelMissing:
    case Verdict::kSpreadSkew:
      for (std::size_t i = 0; i < spread_.hard.size(); ++i) {
        if (BreaksSpread(node, i)) parts.push_back(SpreadDetail(node, i));
      }
      break;
    case Verdict::kPodAffinity:
      for (const PodAffinityTerm& term : pod_.affinity.required) parts.push_back("must be near " + Spell(term));
      break;
    case Verdict::kPodAntiAffinity:
      for (const PodAffinityTerm& term : AntiAffinity(node)) parts.push_back("must keep away from " + Spell(term));
      break;
    case Verdict::kExistingAntiAffinity:
      return "a pod here or nearby has an anti-affinity that selects this one";
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace fakefleet

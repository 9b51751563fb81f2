#include "sim/kube/spread.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fakefleet {
namespace {

// The pod's own constraints, or else the profile's defaults for a pod that has siblings.
std::vector<SpreadConstraint> ConstraintsOf(const Shape& shape) {
  const PodTemplate& pod = *shape.pod;
  std::vector<SpreadConstraint> constraints = pod.spread;
  if (constraints.empty() && pod.siblings && !pod.siblings->requirements.empty()) {
    constraints = shape.profile->default_spread.value_or(
        std::vector<SpreadConstraint>{{.max_skew = 3, .topology_key = std::string(kHostnameLabel), .required = false},
                                      {.max_skew = 5, .topology_key = std::string(kZoneLabel), .required = false}});
    for (SpreadConstraint& constraint : constraints) constraint.selector = pod.siblings;
  }
  for (SpreadConstraint& constraint : constraints) {
    for (const std::string& key : constraint.match_label_keys) {
      const auto own = FindLabel(pod.labels, key);
      if (own && constraint.selector)
        constraint.selector->requirements.push_back({.key = key, .values = {std::string(*own)}});
    }
  }
  return constraints;
}

constexpr std::int32_t kIgnored = -1;

// Nodes without the label make one more domain, which happens only where that is forgiven.
std::size_t DomainsAmong(const Topology& topology, std::span<const NodeId> nodes, std::span<const std::int32_t> marks) {
  std::vector<std::uint8_t> seen(topology.domains + 1);
  std::size_t domains = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (marks[i] == kIgnored) continue;
    std::uint8_t& mark = seen[std::min(Index(topology.domain_of[nodes[i]]), topology.domains)];
    domains += mark ^ 1U;
    mark = 1;
  }
  return domains;
}

}  // namespace

bool SpreadRules::Score(std::span<const NodeId> feasible, std::span<std::int32_t> scores) const {
  if (soft.empty()) return false;
  const auto lacks = [](const Constraint& each, NodeId node) {
    return each.labelled->domain_of[node] == kNo<DomainId>;
  };
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    const bool ignored = !forgives_missing_labels &&
                         std::ranges::any_of(soft, [&](const auto& each) { return lacks(each, feasible[i]); });
    scores[i] = ignored ? kIgnored : 0;
  }
  std::vector<double> crowding(feasible.size());
  for (const Constraint& each : soft) {
    const double weight = std::log(static_cast<double>(DomainsAmong(each.count->topology(), feasible, scores) + 2));
    for (std::size_t i = 0; i < feasible.size(); ++i) {
      if (!lacks(each, feasible[i])) crowding[i] += each.count->Around(feasible[i]) * weight + (each.max_skew - 1);
    }
  }
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    if (scores[i] == kIgnored) continue;
    crowding[i] = static_cast<double>(
        static_cast<std::int64_t>(crowding[i] + 0.5));  // NOLINT(bugprone-incorrect-roundings): never negative.
    least = std::min(least, crowding[i]);
    most = std::max(most, crowding[i]);
  }
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    if (scores[i] == kIgnored) {
      scores[i] = 0;
    } else {
      // Whole numbers this small divide as exactly in doubles as in integers, and faster.
      scores[i] = most == 0 ? 100 : static_cast<std::int32_t>(100 * (most + least - crowding[i]) / most);
    }
  }
  return true;
}

const DomainCount& SpreadRulesMaker::CountOf(const Counted& wanted, NodeFactsTable& facts) {
  const auto [entry, is_new] = known_.try_emplace(wanted);
  if (!is_new) return *entry->second;
  const Counted& counted = entry->first;
  DomainCount::Definition definition{.topology = &counts_.TopologyOf(counted.label), .counts_terminating = false};
  definition.weight_of = [counted](const Shape& shape) {
    // kube-scheduler counts nothing for an empty selector, although it matches everything.
    return shape.namespace_name == counted.namespace_name && counted.selector &&
                   !counted.selector->requirements.empty() && counted.selector->Matches(shape.pod->labels)
               ? 1
               : 0;
  };
  if (!counted.label.empty()) {
    std::vector<const Topology*> needed;
    needed.reserve(counted.needed_labels.size());
    for (const std::string& label : counted.needed_labels) needed.push_back(&counts_.TopologyOf(label));
    definition.counts_node = [counted, &facts, needed](NodeId node) {
      const NodeFacts known = facts.Of(node);
      return (known.selected || !counted.honor_node_affinity) && (known.tolerated || !counted.honor_taints) &&
             std::ranges::none_of(needed, [&](const Topology* each) { return each->domain_of[node] == kNo<DomainId>; });
    };
  }
  return *(entry->second = &counts_.Add(std::move(definition)));
}

SpreadRules SpreadRulesMaker::For(const Shape& shape, NodeFactsTable& facts) {
  const SchedulerProfile& profile = *shape.profile;
  SpreadRules rules{.forgives_missing_labels = shape.pod->spread.empty() && !profile.default_spread};
  const std::vector<SpreadConstraint> constraints = ConstraintsOf(shape);
  for (const SpreadConstraint& each : constraints) {
    if (each.required ? !profile.filters[Plugin::kPodTopologySpread]
                      : profile.weights[Plugin::kPodTopologySpread] == 0) {
      continue;
    }
    const bool node_by_node = !each.required && each.topology_key == kHostnameLabel;
    Counted counted{.namespace_name = shape.namespace_name,
                    .selector = each.selector,
                    .label = node_by_node ? "" : each.topology_key,
                    .rules = shape.rules,
                    .honor_node_affinity = each.honor_node_affinity,
                    .honor_taints = each.honor_taints};
    for (const SpreadConstraint& other : constraints) {
      if (other.required == each.required && !rules.forgives_missing_labels) {
        counted.needed_labels.push_back(other.topology_key);
      }
    }
    (each.required ? rules.hard : rules.soft)
        .push_back({.count = &CountOf(counted, facts),
                    .labelled = &counts_.TopologyOf(each.topology_key),
                    .max_skew = each.max_skew,
                    .min_domains = each.min_domains,
                    .matches_itself = each.selector && each.selector->Matches(shape.pod->labels)});
  }
  return rules;
}

}  // namespace fakefleet

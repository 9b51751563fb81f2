#include "sim/scheduler/spread.h"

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
      if (own && constraint.selector) {
        constraint.selector->requirements.push_back({.key = key, .values = {std::string(*own)}});
      }
    }
  }
  return constraints;
}

constexpr std::int32_t kIgnored = -1;

// How many domains the nodes that are not ignored have. Those without the label make one more.
std::size_t CountDomains(const Topology& topology, std::span<const NodeId> nodes, std::span<const std::int32_t> marks) {
  std::vector<std::uint8_t> seen(topology.domains + 2);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t domain = std::min(Index(topology.domain_of[nodes[i]]), topology.domains);
    seen[marks[i] == kIgnored ? topology.domains + 1 : domain] = 1;
  }
  return static_cast<std::size_t>(std::count(seen.begin(), seen.end() - 1, 1));
}

// From crowding to 0 to 100. Mostly there are few distinct values, so their scores are worked out once.
void Normalise(std::span<std::int32_t> crowding) {
  std::uint32_t least = std::numeric_limits<std::uint32_t>::max();
  std::int32_t most = 0;
  for (const std::int32_t each : crowding) {
    least = std::min(least, static_cast<std::uint32_t>(each));  // kIgnored counts as the largest here.
    most = std::max(most, each);
  }
  const auto score_of = [&](std::int64_t each) {
    if (each == kIgnored) return 0;
    return most == 0 ? 100 : static_cast<std::int32_t>(100 * (most + std::int64_t{least} - each) / most);
  };
  if (static_cast<std::size_t>(most) >= crowding.size() || least > static_cast<std::uint32_t>(most)) {
    for (std::int32_t& each : crowding) each = score_of(each);
    return;
  }
  std::vector<std::int32_t> scores(static_cast<std::size_t>(most) + 2);  // From kIgnored up.
  for (std::size_t each = least; each + 1 < scores.size(); ++each) {
    scores[each + 1] = score_of(static_cast<std::int64_t>(each));
  }
  for (std::int32_t& each : crowding) each = scores[static_cast<std::size_t>(each - kIgnored)];
}

}  // namespace

bool SpreadRules::Score(std::span<const NodeId> feasible, std::span<std::int32_t> scores,
                        std::span<const std::size_t> domains_sampled) const {
  if (soft.empty()) return false;
  std::ranges::fill(scores, 0);
  for (const Constraint& each : soft) {
    if (forgives_missing_labels || each.labelled->covers_all) continue;
    for (std::size_t i = 0; i < feasible.size(); ++i) {
      if (each.labelled->domain_of[feasible[i]] == kNo<DomainId>) scores[i] = kIgnored;
    }
  }
  std::vector<double> crowding(feasible.size());
  for (std::size_t at = 0; at < soft.size(); ++at) {
    const Constraint& each = soft[at];
    const std::size_t domains =
        domains_sampled.empty() ? CountDomains(each.count->topology(), feasible, scores) : domains_sampled[at];
    const double weight = std::log(static_cast<double>(domains + 2));
    const double slack = each.max_skew - 1;
    const bool covers_all = each.labelled->covers_all;
    for (std::size_t i = 0; i < feasible.size(); ++i) {
      if (covers_all || each.labelled->domain_of[feasible[i]] != kNo<DomainId>) {
        crowding[i] += each.count->Around(feasible[i]) * weight + slack;
      }
    }
  }
  constexpr double kMostCrowded = std::numeric_limits<std::int32_t>::max();
  // Rounded by truncation, since none is negative. An ignored node has all its bits set, and stays so.
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    scores[i] |= static_cast<std::int32_t>(std::min(crowding[i] + 0.5, kMostCrowded));
  }
  Normalise(scores);
  return true;
}

const DomainCount& SpreadRulesMaker::CountOf(const Counted& wanted, AliasId alias, NodeFactsTable& facts) {
  const auto [entry, is_new] = known_.try_emplace(wanted);
  if (!is_new) return *entry->second;
  const Counted& counted = entry->first;
  DomainCount::Definition definition{.topology = &counts_.TopologyOf(counted.label), .counts_terminating = false};
  if (CopyNames::RequiresOwnAlias(counted.selector)) definition.alias = alias;
  definition.weight_of = [counted](const Shape& shape) {
    // kube-scheduler counts nothing for an empty selector, although it matches everything.
    if (!counted.selector || counted.selector->requirements.empty()) return 0;
    return shape.namespace_name == counted.namespace_name && counted.selector->Matches(shape.pod->labels) ? 1 : 0;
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
  entry->second = &counts_.Add(std::move(definition));
  return *entry->second;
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
    std::vector<SpreadRules::Constraint>& of_its_sort = each.required ? rules.hard : rules.soft;
    of_its_sort.push_back({.count = &CountOf(counted, shape.alias, facts),
                           .labelled = &counts_.TopologyOf(each.topology_key),
                           .max_skew = each.max_skew,
                           .min_domains = each.min_domains,
                           .matches_itself = each.selector && each.selector->Matches(shape.pod->labels)});
  }
  return rules;
}

}  // namespace fakefleet

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "sim/scheduler/plugins/node_matching.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kSkewed{"node(s) didn't match pod topology spread constraints", FilterReason::Cause::kCrowding};
constexpr FilterReason kLabelMissing{"node(s) didn't match pod topology spread constraints (missing required label)",
                                     FilterReason::Cause::kUnresolvable};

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
void NormaliseCrowding(std::span<std::int32_t> crowding) {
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

// Shares counts between the shapes that count the same pods on the same nodes.
class SpreadCounts {
 public:
  struct Counted {
    std::string namespace_name;
    std::optional<LabelSelector> selector;
    std::string label;  // Empty: node by node, on every node.
    std::vector<std::string> needed_labels;
    NodeRulesId rules;
    bool honor_node_affinity, honor_taints;
    auto operator<=>(const Counted&) const = default;
  };

  explicit SpreadCounts(PluginHandle& handle) : cluster_(handle.cluster()), counts_(handle.counts()) {}

  const DomainCount& Of(const Counted& wanted, AliasId alias) {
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
      NodeMatcher& eligible =
          eligible_.try_emplace(counted.rules, *cluster_.shapes()[counted.rules].pod, cluster_.nodes()).first->second;
      definition.counts_node = [counted, &eligible, needed](NodeId node) {
        const NodeMatcher::Answer known = eligible.Of(node);
        return (known.selected || !counted.honor_node_affinity) && (known.tolerated || !counted.honor_taints) &&
               std::ranges::none_of(needed,
                                    [&](const Topology* each) { return each->domain_of[node] == kNo<DomainId>; });
      };
    }
    entry->second = &counts_.Add(std::move(definition));
    return *entry->second;
  }

 private:
  const Cluster& cluster_;
  DomainCounts& counts_;
  std::map<NodeRulesId, NodeMatcher> eligible_;
  std::map<Counted, const DomainCount*> known_;
};

class PodTopologySpread : public ShapePlugin {
 public:
  PodTopologySpread(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    const SchedulerProfile& profile = *shape.profile;
    const std::vector<SpreadConstraint> constraints = SpreadConstraintsOf(shape);
    for (std::size_t position = 0; position < constraints.size(); ++position) {
      const SpreadConstraint& each = constraints[position];
      if (each.required ? !kPodTopologySpread.FiltersIn(profile) : kPodTopologySpread.WeightIn(profile) == 0) continue;
      const bool node_by_node = !each.required && each.topology_key == kHostnameLabel;
      SpreadCounts::Counted counted{.namespace_name = shape.namespace_name,
                                    .selector = each.selector,
                                    .label = node_by_node ? "" : each.topology_key,
                                    .rules = shape.rules,
                                    .honor_node_affinity = each.honor_node_affinity,
                                    .honor_taints = each.honor_taints};
      for (const SpreadConstraint& other : constraints) {
        if (other.required == each.required && !forgives_missing_labels_) {
          counted.needed_labels.push_back(other.topology_key);
        }
      }
      std::vector<Constraint>& of_its_sort = each.required ? hard_ : soft_;
      of_its_sort.push_back({.count = &handle.Shared<SpreadCounts>().Of(counted, shape.alias),
                             .labelled = &handle.counts().TopologyOf(each.topology_key),
                             .position = position,
                             .max_skew = each.max_skew,
                             .min_domains = each.min_domains,
                             .matches_itself = each.selector && each.selector->Matches(shape.pod->labels)});
    }
    traits_ = {.filters = !hard_.empty(), .scoring = soft_.empty() ? Scoring::kNone : Scoring::kNormalised};
  }

  Verdict Filter(NodeAs node) const override {
    for (const Constraint& each : hard_) {
      if (!each.Bound().Allows(node.node)) return each.count->HasLabel(node.node) ? kSkewed : kLabelMissing;
    }
    return Verdict::kFeasible;
  }
  void ListBounds(std::vector<CountBound>& bounds) const override {
    for (const Constraint& each : hard_) bounds.push_back(each.Bound());
  }
  bool WaitsFor(const Shape& other) const override {
    return std::ranges::any_of(hard_, [&](const Constraint& each) { return each.count->Counts(other); });
  }

  void ListScoredCounts(std::vector<ScoredCount>& counts) const override {
    for (const Constraint& each : soft_) {
      counts.push_back({each.count, each.labelled, /*weighs_domains=*/true, /*needs_label=*/!forgives_missing_labels_});
    }
  }
  bool ScoreAll(std::span<const NodeId> feasible, std::span<std::int32_t> scores,
                std::span<const std::size_t> sampled) const override {
    std::ranges::fill(scores, 0);
    for (const Constraint& each : soft_) {
      if (forgives_missing_labels_ || each.labelled->covers_all) continue;
      for (std::size_t i = 0; i < feasible.size(); ++i) {
        if (each.labelled->domain_of[feasible[i]] == kNo<DomainId>) scores[i] = kIgnored;
      }
    }
    std::vector<double> crowding(feasible.size());
    for (std::size_t at = 0; at < soft_.size(); ++at) {
      const Constraint& each = soft_[at];
      const std::size_t domains =
          sampled.empty() ? CountDomains(each.count->topology(), feasible, scores) : sampled[at];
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
    NormaliseCrowding(scores);
    return true;
  }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    const auto& [node, verdict, shortages, pod] = rejection;
    std::vector<std::string> parts;
    for (const Constraint& each : hard_) {
      if (each.Bound().Allows(node)) continue;
      const std::string key = pod.spread.empty() ? "default constraint" : pod.spread.at(each.position).topology_key;
      const std::int32_t here = each.count->Around(node) + (each.matches_itself ? 1 : 0);
      parts.push_back(each.count->HasLabel(node)
                          ? fmt::format("{}: skew would be {} ({} here, {} in the emptiest), maxSkew is {}", key,
                                        here - each.Least(), here, each.Least(), each.max_skew)
                          : key + ": the node has no such label");
    }
    return parts;
  }

  std::vector<Relaxation> Relax(const PodTemplate& pod, NodeId node) const override {
    std::vector<Relaxation> changes;
    for (const Constraint& each : hard_) {
      if (pod.spread.empty() || each.Bound().Allows(node)) continue;
      const SpreadConstraint& written = pod.spread.at(each.position);
      changes.push_back({"drop-spread", "drop the spread constraint on " + written.topology_key,
                         [written](PodTemplate& spec) { std::erase(spec.spread, written); }});
    }
    return changes;
  }

 private:
  struct Constraint {
    const DomainCount* count;
    const Topology* labelled;  // Differs from the count's own for a soft constraint by hostname.
    std::size_t position;      // In the pod's list, if it has one.
    std::int32_t max_skew, min_domains;
    bool matches_itself;

    [[nodiscard]] std::int32_t Least() const { return count->counted_domains() < min_domains ? 0 : count->least(); }
    [[nodiscard]] CountBound Bound() const {
      const std::int64_t most = std::int64_t{Least()} + max_skew - (matches_itself ? 1 : 0);
      return {.count = count,
              .most = static_cast<std::int32_t>(std::min<std::int64_t>(most, 1 << 30)),
              .needs_label = true};
    }
  };

  std::vector<Constraint> hard_, soft_;
  // Only the system's defaults do.
  bool forgives_missing_labels_ = shape_.pod->spread.empty() && !shape_.profile->default_spread;
};

}  // namespace

std::vector<SpreadConstraint> SpreadConstraintsOf(const Shape& shape) {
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

const PluginSpec kPodTopologySpread{.name = Name(Plugin::kPodTopologySpread),
                                    .id = Plugin::kPodTopologySpread,
                                    .reads = Reads::kDomains,
                                    .compare = CompareBy<&PodTemplate::spread, &PodTemplate::siblings>,
                                    .prepare = Prepare<PodTopologySpread>};

}  // namespace fakefleet

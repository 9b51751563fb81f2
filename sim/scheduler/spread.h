#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "sim/scheduler/domain_counts.h"
#include "sim/scheduler/node_facts.h"
#include "sim/scheduler/verdict.h"

namespace fakefleet {

// PodTopologySpread for one shape. It reads other nodes, through counts per domain.
struct SpreadRules {
  struct Constraint {
    const DomainCount* count;
    const Topology* labelled;  // Differs from the count's own for a soft constraint by hostname.
    std::int32_t max_skew, min_domains;
    bool matches_itself;

    // The most that a domain may hold already.
    [[nodiscard]] std::int32_t Limit() const {
      const std::int64_t least = count->counted_domains() < min_domains ? 0 : count->least();
      return static_cast<std::int32_t>(std::min<std::int64_t>(least + max_skew - (matches_itself ? 1 : 0), 1 << 30));
    }
  };
  std::vector<Constraint> hard, soft;
  bool forgives_missing_labels = false;  // Only the system's defaults do.

  [[nodiscard]] Verdict Filter(NodeId node) const {
    for (const Constraint& each : hard) {
      if (!each.count->HasLabel(node)) return Verdict::kSpreadLabelMissing;
      if (each.count->Around(node) > each.Limit()) return Verdict::kSpreadSkew;
    }
    return Verdict::kFeasible;
  }
  // Sets `scores`, 0 to 100, for the feasible nodes. Returns false if the plugin is skipped. If those nodes only stand
  // for the sample, `domains_sampled` says how many domains it has, for each soft constraint.
  bool Score(std::span<const NodeId> feasible, std::span<std::int32_t> scores,
             std::span<const std::size_t> domains_sampled) const;
};

// Makes SpreadRules, sharing counts between shapes that count the same pods on the same nodes.
class SpreadRulesMaker {
 public:
  explicit SpreadRulesMaker(DomainCounts& counts) : counts_(counts) {}

  // `facts` are the shape's, and must outlive the counts.
  SpreadRules For(const Shape& shape, NodeFactsTable& facts);

 private:
  struct Counted {
    std::string namespace_name;
    std::optional<LabelSelector> selector;
    std::string label;  // Empty: node by node, on every node.
    std::vector<std::string> needed_labels;
    NodeRulesId rules;
    bool honor_node_affinity, honor_taints;
    auto operator<=>(const Counted&) const = default;
  };

  const DomainCount& CountOf(const Counted& wanted, AliasId alias, NodeFactsTable& facts);

  DomainCounts& counts_;
  std::map<Counted, const DomainCount*> known_;
};

}  // namespace fakefleet

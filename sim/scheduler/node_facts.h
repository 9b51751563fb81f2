#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/cluster/nodes.h"
#include "sim/cluster/shapes.h"
#include "sim/scheduler/verdict.h"

namespace fakefleet {

// What NodeUnschedulable, TaintToleration, NodeAffinity and ImageLocality make of a node. They read nothing that a
// booking changes.
struct NodeFacts {
  Verdict verdict = Verdict::kFeasible;
  bool selected = true;   // By the pod's own selector and required affinity.
  bool tolerated = true;  // Its NoSchedule and NoExecute taints.
  std::uint8_t image_score = 0;
  std::int32_t disliked_taints = 0;
  std::int32_t preferred_weight = 0;
  bool operator==(const NodeFacts&) const = default;
};

bool Matches(const NodeSelectorTerm& term, const Nodes& nodes, NodeAs node);
inline bool Matches(const NodeSelectorTerm& term, const Nodes& nodes, NodeId node) {
  return Matches(term, nodes, NodeAs{node, nodes.KindIdOf(node)});
}
bool Clash(const HostPort& a, const HostPort& b);
bool AnyClash(const std::vector<HostPort>& some, const std::vector<HostPort>& others);

// One set of rules held against the nodes. Facts are worked out once for each kind of node, or for each node if the
// rules name nodes, racks or blocks.
class NodeFactsTable {
 public:
  // Both must outlive it.
  NodeFactsTable(const NodeRules& rules, const Nodes& nodes);

  [[nodiscard]] NodeFacts Of(NodeId node) {
    const NodeKindId kind = nodes_.KindIdOf(node);
    const std::size_t slot = by_node_ ? Index(node) : Index(kind);
    return slot < known_.size() && known_[slot].kind == kind ? known_[slot].facts : Learn(slot, node);
  }

  // Whether nodes of one kind can fare differently.
  [[nodiscard]] bool by_node() const { return by_node_; }
  // If the rules name their nodes, by name or hostname: no other can pass. Sorted.
  [[nodiscard]] const std::optional<std::vector<NodeId>>& pinned() const { return pinned_; }
  // If they do so by metadata.name, kube-scheduler looks at no other node.
  [[nodiscard]] const std::optional<std::set<std::string>>& names() const { return names_; }

  // What holds across the nodes, so that a scan can leave out steps.
  struct Spread {
    bool all_alike = true;     // Every node passes, with the same scores.
    bool ranked_alike = true;  // The nodes that pass tie in the two scores that are normalised.
  };
  [[nodiscard]] Spread spread() {
    if (kinds_surveyed_ != nodes_.kind_count()) Survey();
    return spread_;
  }

 private:
  struct Known {
    NodeKindId kind = kNo<NodeKindId>;
    NodeFacts facts;
  };

  [[nodiscard]] NodeFacts Evaluate(NodeAs node) const;
  NodeFacts Learn(std::size_t slot, NodeId node);
  void Survey();
  [[nodiscard]] Verdict FirstObjection(const NodeFacts& facts, NodeAs node) const;

  const NodeRules& rules_;
  const Nodes& nodes_;
  bool by_node_;
  std::optional<std::set<std::string>> names_;
  std::optional<std::vector<NodeId>> pinned_;
  std::vector<Known> known_;
  std::size_t kinds_surveyed_ = 0;
  Spread spread_;
  std::optional<NodeFacts> first_passing_;
};

}  // namespace fakefleet

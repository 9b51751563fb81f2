#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/scheduler/plugins/plugin.h"

// The tests of NodeAffinity and TaintToleration, which DaemonSets, spreading, Kueue and `explain` make too.
namespace fakefleet {

// Of a node that the pod's affinity does not list by metadata.name, as a DaemonSet's does.
inline constexpr FilterReason kNotNamed{"node(s) didn't satisfy plugin(s) [NodeAffinity]",
                                        FilterReason::Cause::kUnresolvable};

bool Matches(const NodeSelectorTerm& term, const Nodes& nodes, NodeAs node);
inline bool Matches(const NodeSelectorTerm& term, const Nodes& nodes, NodeId node) {
  return Matches(term, nodes, AsItIs(nodes, node));
}
// By the pod's nodeSelector and required node affinity.
bool Selects(const PodTemplate& pod, const Nodes& nodes, NodeAs node);
// Whether those, or its preferences, can tell nodes of one kind apart.
bool TellsLikeNodesApart(const PodTemplate& pod, const Nodes& nodes);
// The entries of a nodeSelector that the node fails.
Labels UnmatchedEntries(Labels selector, const Nodes& nodes, NodeId node);

// Of alternative terms, the one that the node comes closest to, and the part of it that the node fails.
struct NearMiss {
  std::size_t term = 0;
  NodeSelectorTerm failed;
};
NearMiss NearestTerm(const std::vector<NodeSelectorTerm>& terms, const Nodes& nodes, NodeId node);

// The NoSchedule and NoExecute taints that keep the pod off the node.
std::vector<Taint> UntoleratedTaints(const PodTemplate& pod, const NodeTemplate& node);

// As kubectl writes them.
std::string Spell(const Requirement& requirement);
std::string Spell(const Taint& taint);

// Both tests of one pod, made once for each kind of node where that is enough.
class NodeMatcher {
 public:
  struct Answer {
    bool selected, tolerated;
  };

  // Both must outlive it.
  NodeMatcher(const PodTemplate& pod, const Nodes& nodes)
      : pod_(pod), nodes_(nodes), by_node_(TellsLikeNodesApart(pod, nodes)) {}

  [[nodiscard]] Answer Of(NodeId node) {
    std::optional<Answer>& known = known_.Reach(nodes_.KindIdOf(node));
    if (!known || by_node_) {
      known = {.selected = Selects(pod_, nodes_, AsItIs(nodes_, node)),
               .tolerated = known ? known->tolerated : UntoleratedTaints(pod_, nodes_.KindOf(node).node()).empty()};
    }
    return *known;
  }
  [[nodiscard]] bool Allows(NodeId node) { return Of(node).selected && Of(node).tolerated; }

 private:
  const PodTemplate& pod_;
  const Nodes& nodes_;
  bool by_node_;
  IdVector<NodeKindId, std::optional<Answer>> known_;
};

}  // namespace fakefleet

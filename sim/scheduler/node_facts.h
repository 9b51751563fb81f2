#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "sim/scheduler/plugins/node_matching.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {

// What the plugins that read nothing of a node's pods make of it. No booking changes that.
struct NodeFacts {
  Verdict verdict;
  std::int32_t score = 0;        // The weighted sum of the scores that stand alone.
  std::uint32_t preference = 0;  // Nodes with the same number tie in every score that is normalised.
  bool operator==(const NodeFacts&) const = default;
};

// Those plugins, for the shapes that have the same node rules. Facts are worked out once for each kind of node, or for
// each node if the rules name nodes, racks or blocks.
class NodeFactsTable {
 public:
  // `profile` gives the weights. All must outlive it.
  NodeFactsTable(const Shape& rules, const SchedulerProfile& profile, const PluginRegistry& registry,
                 PluginHandle& handle);

  [[nodiscard]] NodeFacts Of(NodeId node) {
    const NodeKindId kind = nodes_.KindIdOf(node);
    const std::size_t slot = by_node_ ? Index(node) : Index(kind);
    return slot < known_.size() && known_[slot].kind == kind ? known_[slot].facts : Learn(slot, node);
  }
  // Before it is normalised. `position` is the plugin's in the registry.
  [[nodiscard]] std::int32_t RawScore(std::size_t position, NodeId node) {
    const std::uint32_t preference = Of(node).preference;
    return (*preferences_[preference])[position];
  }

  // Null if the plugin at that position in the registry is not active, or not of this sort.
  [[nodiscard]] const ShapePlugin* PluginAt(std::size_t position) const { return plugins_[position].get(); }
  // Whether nodes of one kind can fare differently.
  [[nodiscard]] bool by_node() const { return by_node_; }
  // The most that NodeFacts::score can be.
  [[nodiscard]] std::int32_t highest_score() const { return highest_score_; }

  // What holds across the nodes, so that a scan can leave out steps.
  struct Summary {
    bool all_alike = true;     // Every node passes, with the same scores.
    bool ranked_alike = true;  // The nodes that pass tie in the scores that are normalised.
    bool scores = false;       // NodeFacts::score may be above 0.
  };
  [[nodiscard]] Summary summary() {
    if (kinds_surveyed_ != nodes_.kind_count()) Survey();
    return summary_;
  }

 private:
  struct Known {
    NodeKindId kind = kNo<NodeKindId>;
    NodeFacts facts;
  };

  NodeFacts Evaluate(NodeAs node);
  NodeFacts Learn(std::size_t slot, NodeId node);
  void Survey();

  const Nodes& nodes_;
  bool by_node_ = false;
  std::vector<Known> known_;
  std::size_t kinds_surveyed_ = 0;
  Summary summary_;
  std::optional<NodeFacts> first_passing_;
  std::int32_t highest_score_ = 0;
  const SchedulerProfile& profile_;
  const PluginRegistry& registry_;
  std::vector<std::unique_ptr<ShapePlugin>> plugins_;
  std::vector<PreFilterResult> lists_;
  std::vector<std::int32_t> raw_;  // Scratch space.
  std::map<std::vector<std::int32_t>, std::uint32_t> preference_ids_;
  std::vector<const std::vector<std::int32_t>*> preferences_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// The nodes as one waiting gang will find them at some later time, and a plan of where its pods will go. It keeps its
// own copy of what is free, so that looking ahead disturbs neither the cluster nor its indexes. It knows only what a
// count of slots does; see scheduler/capacity.h.
class Forecast {
 public:
  explicit Forecast(const PolicyContext& context) : cluster_(context.cluster), framework_(context.framework) {}

  // Starts from the cluster as it is, with no plan.
  void Reset(const GangShape& gang);
  // A pod of this shape will have left the node by then, or will be on it.
  void Release(ShapeId shape, NodeId node) { Change(shape, node, +1); }
  void Book(ShapeId shape, NodeId node) { Change(shape, node, -1); }

  // Plans afresh, each pod on the first node that holds it. If that fails, the plan stays as it was.
  bool Replan();
  // The node for each of the gang's waiting pods in turn; kNo for one that it can start without.
  [[nodiscard]] std::span<const NodeId> plan() const { return plan_; }
  // Whether the node holds the pods that are planned for it, and one more of the shape `beside` if that is given.
  [[nodiscard]] bool HoldsPlan(NodeId node, const Shape* beside = nullptr) const;

 private:
  struct Part : GangShape::Part {
    const ShapePlugins* plugins = nullptr;
    IdVector<NodeId, std::int64_t> slots;  // As if the gang had no other part.
    std::int64_t total_slots = 0;
  };

  [[nodiscard]] std::size_t Cell(NodeId node, ResourceId resource) const {
    return Index(resource) * cluster_.nodes().size() + Index(node);
  }
  void Change(ShapeId shape, NodeId node, int sign);
  void Count(Part& part, NodeId node) const;
  void Hold(const Part& part, NodeId node, std::int64_t pods);
  void HoldPlan(int sign);

  const Cluster& cluster_;
  Framework& framework_;
  std::vector<ResourceId> resources_;  // Those that the gang asks for. No others are kept.
  std::vector<Amount> free_, held_;    // By Cell. What the plan holds still counts as free.
  std::vector<Part> parts_;
  std::int64_t needed_ = 0;
  std::vector<NodeId> plan_, old_plan_;
};

}  // namespace fakefleet

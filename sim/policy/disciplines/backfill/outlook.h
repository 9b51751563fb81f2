#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/policy/gangs/gang_shapes.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// The nodes as one waiting gang will find them at some later time, and its pods' seats on them. It keeps its own books,
// of only the resources that the gang asks for, so that looking ahead disturbs neither the cluster nor its indexes. It
// knows amounts and node rules, but not single cards or rules about neighbours.
class Outlook {
 public:
  explicit Outlook(const PolicyContext& context) : cluster_(context.cluster), framework_(context.framework) {}

  // Starts from the cluster as it is, with no seats.
  void Reset(const GangShape& gang);
  // A pod of this shape will have left the node by then, or will be on it.
  void Release(ShapeId shape, NodeId node) { Change(shape, node, +1); }
  void Book(ShapeId shape, NodeId node) { Change(shape, node, -1); }

  // Places the gang afresh, each pod on the first node that holds it. If that fails, the seats stay as they were.
  bool Seat();
  // For each of the gang's waiting pods in turn; kNo for one that it can start without.
  [[nodiscard]] std::span<const NodeId> seats() const { return seats_; }
  // Whether the node holds the pods that are seated on it.
  [[nodiscard]] bool HoldsItsSeats(NodeId node) const;
  // Whether it would, with one more pod of this shape.
  [[nodiscard]] bool CanSpare(ShapeId shape, NodeId node) const;

 private:
  struct Part {
    GangShape::Part pods;
    NodeFactsTable* facts = nullptr;
    std::vector<std::int64_t> needs;  // By column.
    std::vector<std::int64_t> slots;  // By node, as if the gang had no other part.
    std::int64_t total_slots = 0;
  };

  [[nodiscard]] std::size_t Cell(NodeId node, std::size_t column) const {
    return Index(node) * columns_.size() + column;
  }
  [[nodiscard]] bool HasRoom(const Part& part, NodeId node) const;
  void Change(ShapeId shape, NodeId node, int sign);
  void Count(Part& part, NodeId node) const;
  void Hold(const Part& part, NodeId node, int sign);
  void HoldSeats(int sign);

  const Cluster& cluster_;
  Framework& framework_;
  std::vector<ResourceId> columns_;
  std::vector<std::int64_t> free_, held_;  // By Cell. What the seats hold still counts as free.
  std::vector<Part> parts_;
  std::int64_t needed_ = 0;
  std::vector<NodeId> seats_, old_seats_;
};

}  // namespace fakefleet

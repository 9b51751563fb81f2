#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/core/ids.h"

namespace fakefleet {

// The nodes that changed lately. Each index keeps its own position in the log and catches up only when it is used,
// so an index that is not used costs nothing.
class ChangeLog {
 public:
  using Position = std::uint64_t;

  // A reader that is further behind than there are nodes does better to start afresh.
  explicit ChangeLog(std::size_t nodes) : ring_(std::bit_ceil(nodes + 64)) {}

  void Add(NodeId node) { ring_[end_++ & (ring_.size() - 1)] = node; }

  [[nodiscard]] Position end() const { return end_; }
  [[nodiscard]] bool Remembers(Position position) const { return end_ - position <= ring_.size(); }
  [[nodiscard]] NodeId operator[](Position position) const { return ring_[position & (ring_.size() - 1)]; }

  // Calls `visit` for each node that changed since `position`, or else for all `nodes`, and moves `position` on.
  template <typename Visit>
  void CatchUp(Position& position, std::size_t nodes, Visit visit) const {
    if (Remembers(position)) {
      for (; position != end_; ++position) visit((*this)[position]);
      return;
    }
    for (const NodeId node : IdsBelow<NodeId>(nodes)) visit(node);
    position = end_;
  }

  // The position of a reader that has seen nothing yet.
  static constexpr Position kUnread = 0;

 private:
  std::vector<NodeId> ring_;
  Position end_ = Position{1} << 40;
};

}  // namespace fakefleet

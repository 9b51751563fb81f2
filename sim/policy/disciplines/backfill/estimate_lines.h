#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// Waiting gangs in one line for each shape. A line is a treap whose nodes know the least estimate below them, so the
// next gang that is short enough is found in O(log n), however many long ones stand before it.
class EstimateLines {
 public:
  using Rank = std::pair<std::int64_t, std::uint32_t>;  // The least goes first. No two gangs share one.
  static constexpr Rank kFront{std::numeric_limits<std::int64_t>::min(), 0};

  // The gang must not be here already.
  void Insert(GangId id, GangShapeId shape, Rank rank, Duration estimate);
  // The gang must be here.
  void Erase(GangId id);

  // The shapes whose lines are not empty, in no particular order.
  [[nodiscard]] const std::vector<GangShapeId>& shapes() const { return occupied_; }
  // The first of the line that ranks after `after` and whose estimate is at most `longest`, or else kNo.
  [[nodiscard]] GangId Next(GangShapeId shape, Rank after, Duration longest = kForever) const {
    return Find(lines_[shape].root, after, longest);
  }
  // These require a gang that has been here. The shape is kNo once it has left.
  [[nodiscard]] GangShapeId ShapeOf(GangId id) const { return nodes_[id].shape; }
  [[nodiscard]] Rank RankOf(GangId id) const { return nodes_[id].rank; }
  [[nodiscard]] Duration EstimateOf(GangId id) const { return nodes_[id].estimate; }

 private:
  struct Node {
    Rank rank;
    Duration estimate{}, least{};
    std::uint32_t weight = 0;
    GangShapeId shape = kNo<GangShapeId>;
    GangId left = kNo<GangId>, right = kNo<GangId>;
  };
  struct Line {
    GangId root = kNo<GangId>;
    std::size_t position = 0;  // In `occupied_`.
  };

  // These return the roots of the trees that they leave.
  GangId Update(GangId root);
  std::pair<GangId, GangId> Split(GangId root, Rank rank);
  GangId Join(GangId front, GangId back);
  GangId With(GangId root, GangId id);
  GangId Without(GangId root, GangId id);

  [[nodiscard]] GangId Find(GangId root, Rank after, Duration longest) const;

  IdVector<GangId, Node> nodes_;
  IdVector<GangShapeId, Line> lines_;
  std::vector<GangShapeId> occupied_;
  std::uint64_t draw_ = 0;
};

}  // namespace fakefleet

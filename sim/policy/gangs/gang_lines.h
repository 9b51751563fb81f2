#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/core/treaps.h"
#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// Where a walk goes after a gang.
enum class Then : std::uint8_t { kNext, kSkipLine, kStop };

// Waiting gangs in order of `Key`, the least first, and then of arrival. They stand in one line for each shape, so that
// however many do not fit, a walk passes over them in one step. A discipline with queues keeps one of these for each.
template <typename Key>
class GangLines {
 public:
  // It must outlive this.
  explicit GangLines(const GangTable& gangs) : gangs_(gangs) {}
  // Empty lines that share this one's table of gangs, so that many queues take no more memory than one. Neither may be
  // handed a gang that is in the other.
  [[nodiscard]] GangLines Sibling() const {
    GangLines sibling(gangs_);
    sibling.table_ = table_;
    return sibling;
  }

  [[nodiscard]] bool empty() const { return occupied_.empty(); }
  // The shapes whose lines are not empty, in no particular order.
  [[nodiscard]] const std::vector<GangShapeId>& shapes() const { return occupied_; }
  // Requires one of those.
  [[nodiscard]] GangId HeadOf(GangShapeId shape) const { return lines_[shape].head; }

  // The gang must have a shape, and not be here already. `estimate` is for SkipLongerThan.
  void Insert(GangId id, Key key, Duration estimate = {}) {
    const GangShapeId shape = gangs_[id].shape;
    Line& line = lines_.Reach(shape);
    if (line.root == kNo<GangId>) {
      line.position = static_cast<std::uint32_t>(occupied_.size());
      occupied_.push_back(shape);
    }
    table_->places.Reach(id).shape = shape;
    table_->trees.Insert(line.root, id, {std::move(key), gangs_[id].arrival}, estimate);
    if (line.head == kNo<GangId> || RankOf(id) < RankOf(line.head)) line.head = id;
  }

  // Does nothing if the gang is not here.
  void Erase(GangId id) {
    const GangShapeId shape = std::exchange(table_->places.Reach(id).shape, kNo<GangShapeId>);
    if (shape == kNo<GangShapeId>) return;
    Line& line = lines_[shape];
    table_->trees.Erase(line.root, id);
    if (line.head == id) line.head = table_->trees.Next(line.root, RankOf(id));
    if (line.root != kNo<GangId>) return;
    lines_[occupied_.back()].position = line.position;
    occupied_[line.position] = occupied_.back();
    occupied_.pop_back();
  }

  // Calls `Then visit(GangId)` in order, on the lines for which `bool is_open(GangShapeId)` holds at the start. `visit`
  // may insert and erase any gang, but not walk; a gang that it inserts may or may not be visited.
  template <typename IsOpen, typename Visit>
  void Walk(IsOpen is_open, Visit visit) {
    const auto later = [](const Cursor& a, const Cursor& b) { return b.rank < a.rank; };
    cursors_.clear();
    for (const GangShapeId shape : occupied_) {
      if (is_open(shape)) cursors_.push_back({RankOf(HeadOf(shape)), HeadOf(shape), shape});
    }
    std::ranges::make_heap(cursors_, later);
    while (!cursors_.empty()) {
      std::ranges::pop_heap(cursors_, later);
      Cursor& at = cursors_.back();
      const bool is_still_there = table_->places[at.gang].shape == at.shape && RankOf(at.gang) == at.rank;
      const Then then = is_still_there ? visit(at.gang) : Then::kNext;
      if (then == Then::kStop) return;
      at.gang = then == Then::kNext ? table_->trees.Next(lines_[at.shape].root, at.rank, at.longest) : kNo<GangId>;
      if (at.gang == kNo<GangId>) {
        cursors_.pop_back();
      } else {
        at.rank = RankOf(at.gang);
        std::ranges::push_heap(cursors_, later);
      }
    }
  }
  // For `visit`: in the rest of this gang's line, the walk passes over those with a longer estimate.
  void SkipLongerThan(Duration longest) { cursors_.back().longest = longest; }

 private:
  using Rank = std::pair<Key, std::uint32_t>;

  struct Line {
    GangId root = kNo<GangId>, head = kNo<GangId>;
    std::uint32_t position = 0;  // In `occupied_`.
  };
  struct Place {
    GangShapeId shape = kNo<GangShapeId>;
  };
  struct Table {
    Treaps<GangId, Rank> trees;
    IdVector<GangId, Place> places;
  };
  struct Cursor {
    Rank rank;
    GangId gang{};
    GangShapeId shape{};
    Duration longest = kForever;
  };

  [[nodiscard]] const Rank& RankOf(GangId id) const { return table_->trees.RankOf(id); }

  const GangTable& gangs_;
  std::shared_ptr<Table> table_ = std::make_shared<Table>();
  IdVector<GangShapeId, Line> lines_;
  std::vector<GangShapeId> occupied_;
  std::vector<Cursor> cursors_;
};

}  // namespace fakefleet

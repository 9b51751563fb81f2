#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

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
  explicit GangLines(const GangTable& gangs) : gangs_(gangs), places_(std::make_shared<IdVector<GangId, Place>>()) {}
  // Empty lines that share this one's table of gangs, so that many queues take no more memory than one. Neither may be
  // handed a gang that is in the other.
  [[nodiscard]] GangLines Sibling() const {
    GangLines sibling(gangs_);
    sibling.places_ = places_;
    return sibling;
  }

  [[nodiscard]] bool empty() const { return occupied_.empty(); }
  // The shapes whose lines are not empty, in no particular order.
  [[nodiscard]] const std::vector<GangShapeId>& shapes() const { return occupied_; }
  // Requires one of those.
  [[nodiscard]] GangId HeadOf(GangShapeId shape) const { return lines_[shape]->gangs.begin()->second; }

  // The gang must have a shape, and not be here already.
  void Insert(GangId id, Key key) {
    const Gang& gang = gangs_[id];
    std::unique_ptr<Line>& line = lines_.Reach(gang.shape);
    if (!line) line = std::make_unique<Line>();
    if (line->gangs.empty()) {
      line->position = occupied_.size();
      occupied_.push_back(gang.shape);
    }
    places_->Reach(id) = {gang.shape,
                          line->gangs.emplace_hint(line->gangs.end(), Rank{std::move(key), gang.arrival}, id)};
  }

  // Does nothing if the gang is not here.
  void Erase(GangId id) {
    const GangShapeId shape = std::exchange(places_->Reach(id).shape, kNo<GangShapeId>);
    if (shape == kNo<GangShapeId>) return;
    Line& line = *lines_[shape];
    line.gangs.erase((*places_)[id].entry);
    if (!line.gangs.empty()) return;
    lines_[occupied_.back()]->position = line.position;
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
      if (is_open(shape)) cursors_.push_back({lines_[shape]->gangs.begin()->first, shape});
    }
    std::ranges::make_heap(cursors_, later);
    while (!cursors_.empty()) {
      std::ranges::pop_heap(cursors_, later);
      Cursor& cursor = cursors_.back();
      const Ranked& line = lines_[cursor.shape]->gangs;
      const auto here = line.find(cursor.rank);
      const Then then = here == line.end() ? Then::kNext : visit(here->second);
      if (then == Then::kStop) return;
      if (const auto next = then == Then::kNext ? line.upper_bound(cursor.rank) : line.end(); next != line.end()) {
        cursor.rank = next->first;
        std::ranges::push_heap(cursors_, later);
      } else {
        cursors_.pop_back();
      }
    }
  }

 private:
  using Rank = std::pair<Key, std::uint32_t>;
  using Ranked = std::map<Rank, GangId>;

  struct Line {
    Ranked gangs;
    std::size_t position = 0;  // In `occupied_`.
  };
  struct Place {
    GangShapeId shape = kNo<GangShapeId>;
    typename Ranked::iterator entry;
  };
  struct Cursor {
    Rank rank;
    GangShapeId shape{};
  };

  const GangTable& gangs_;
  IdVector<GangShapeId, std::unique_ptr<Line>> lines_;
  std::shared_ptr<IdVector<GangId, Place>> places_;
  std::vector<GangShapeId> occupied_;
  std::vector<Cursor> cursors_;
};

}  // namespace fakefleet

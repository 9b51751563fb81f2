#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/core/random.h"
#include "sim/scheduler/index/bitmap_index.h"

namespace fakefleet {

// One decision from a BitmapIndex. It strikes out the sets that the filters refuse, splits the sample into parts whose
// nodes have the same counts, has the plugins score one node of each part, and looks for the best own score within the
// parts.
class BitmapSearch {
 public:
  // It must outlive this.
  explicit BitmapSearch(const Sampling& sampling) : sampling_(sampling) {}

  struct Choice {
    std::optional<NodeId> node;
    std::size_t examined;
  };
  // One of the best among the first `enough` feasible nodes, chosen uniformly. Requires a refreshed bitmap index.
  Choice Best(const BitmapIndex& bitmaps, PodId self, std::size_t enough, RandomStream& random);
  // How many feasible nodes the last search found.
  [[nodiscard]] std::size_t SampleSize() const;

 private:
  // Nodes that tie in every score that compares nodes.
  struct Part {
    std::size_t first, size;  // In `pieces_`.
    std::int32_t score = 0;
  };

  // Fills `sample_`, and returns how many nodes that took.
  std::size_t TakeSample(const BitmapIndex& bitmaps, PodId self, std::size_t enough);
  [[nodiscard]] Word Feasible(const BitmapIndex& bitmaps, PodId self, Piece nodes) const;
  void SplitParts(const ValueSets& values);
  void CountDomains(const BitmapIndex& bitmaps);
  void ScoreParts(const BitmapIndex& bitmaps);
  void FindWinners(const ScoreBits& own_scores);
  NodeId DrawWinner(RandomStream& random);
  [[nodiscard]] NodeId FirstOf(Piece nodes) const;

  const Sampling& sampling_;

  // Scratch space.
  std::vector<const Word*> refused_;
  std::vector<Piece> sample_;  // In the order of the search, so the first word may come again at the end.
  std::vector<Piece> pieces_, split_pieces_, counted_, winners_;
  std::vector<Part> parts_, split_parts_;
  std::vector<NodeId> examples_;
  std::vector<std::size_t> domains_;
  std::vector<Word> winning_;  // By word.
};

}  // namespace fakefleet

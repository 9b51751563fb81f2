#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "models/core/random.h"

namespace fakefleet {

// One shape's score of every node, by the node's rank, with a summary of each block of ranks. Scores change far more
// often than they are searched, so a change costs one step and a search reads the summaries.
class RankedScores {
 public:
  static constexpr std::int32_t kInfeasible = std::numeric_limits<std::int32_t>::min();

  // At first no node is feasible.
  explicit RankedScores(std::size_t nodes);

  [[nodiscard]] std::int32_t operator[](std::size_t rank) const { return scores_[rank]; }
  void Set(std::size_t rank, std::int32_t score);

  // The lowest rank with the highest score.
  std::optional<std::size_t> Best();
  // A feasible rank, uniformly.
  [[nodiscard]] std::optional<std::size_t> Any(RandomStream& random) const;

 private:
  struct Block {
    std::int32_t ceiling = kInfeasible;  // No score in the block is higher.
    std::uint16_t feasible = 0;
    bool is_reached = true;  // Some score is known to equal the ceiling.
  };

  std::vector<Block> blocks_;
  std::vector<std::int32_t> scores_;
  std::size_t feasible_ = 0;
};

}  // namespace fakefleet

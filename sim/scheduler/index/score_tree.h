#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/core/random.h"

namespace fakefleet {

// One shape's score of every node, in scan order, under a binary tree of (feasible count, best score, ties).
// It answers a sampled search in a number of steps that grows with the logarithm of the cluster, not with the sample.
class ScoreTree {
 public:
  explicit ScoreTree(std::size_t positions);

  // A negative score marks an infeasible node.
  void Set(std::size_t position, std::int32_t score);
  [[nodiscard]] std::size_t feasible() const { return tree_[1].feasible; }

  struct Choice {
    std::size_t position;
    std::size_t examined;
  };
  // One of the best among the first `enough` feasible positions from `start`, round the end, chosen uniformly.
  [[nodiscard]] std::optional<Choice> Search(std::size_t start, std::size_t enough, RandomStream& random) const;

 private:
  struct Summary {
    std::uint32_t feasible = 0;
    std::int32_t best = -1;
    std::uint32_t ties = 0;
  };
  // Subtrees that together make up the sample.
  struct Cover {
    std::array<std::uint32_t, 128> roots;
    std::size_t size = 0;
  };

  // Covers positions from `first` until `wanted` feasible ones are in. Returns the position after the last one covered.
  std::size_t Extend(Cover& cover, std::size_t first, std::size_t& wanted) const;

  std::size_t positions_, leaves_;
  std::vector<Summary> tree_;  // The root is 1, and the children of i are 2i and 2i + 1.
};

}  // namespace fakefleet

#include "sim/policy/placements/packing/ranked_scores.h"

#include <algorithm>
#include <span>
#include <utility>

namespace fakefleet {
namespace {

constexpr std::size_t kBlockSize = 128;

}  // namespace

RankedScores::RankedScores(std::size_t nodes)
    : blocks_((nodes + kBlockSize - 1) / kBlockSize), scores_(blocks_.size() * kBlockSize, kInfeasible) {}

void RankedScores::Set(std::size_t rank, std::int32_t score) {
  const std::int32_t before = std::exchange(scores_[rank], score);
  if (before == score) return;
  Block& block = blocks_[rank / kBlockSize];
  if (before == kInfeasible) {
    ++block.feasible;
    ++feasible_;
  } else if (score == kInfeasible) {
    --block.feasible;
    --feasible_;
  }
  if (score >= block.ceiling) {
    block.ceiling = score;
    block.is_reached = true;
  } else if (before == block.ceiling) {
    block.is_reached = false;
  }
}

std::optional<std::size_t> RankedScores::Best() {
  if (feasible_ == 0) return std::nullopt;
  std::int32_t best = kInfeasible;
  std::size_t rank = 0;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    Block& block = blocks_[i];
    if (block.ceiling <= best) continue;
    if (!std::exchange(block.is_reached, true)) {
      block.ceiling = std::ranges::max(std::span(scores_).subspan(i * kBlockSize, kBlockSize));
      if (block.ceiling <= best) continue;
    }
    best = block.ceiling;
    rank = i * kBlockSize;
  }
  while (scores_[rank] != best) ++rank;
  return rank;
}

std::optional<std::size_t> RankedScores::Any(RandomStream& random) const {
  if (feasible_ == 0) return std::nullopt;
  std::size_t to_skip = random.Below(feasible_);
  std::size_t block = 0;
  for (; to_skip >= blocks_[block].feasible; ++block) to_skip -= blocks_[block].feasible;
  for (std::size_t rank = block * kBlockSize;; ++rank) {
    if (scores_[rank] != kInfeasible && to_skip-- == 0) return rank;
  }
}

}  // namespace fakefleet

#include "sim/scheduler/index/score_tree.h"

#include <algorithm>
#include <bit>

namespace fakefleet {

ScoreTree::ScoreTree(std::size_t positions)
    : positions_(positions), leaves_(std::bit_ceil(positions)), tree_(2 * leaves_) {}

void ScoreTree::Set(std::size_t position, std::int32_t score) {
  std::size_t at = leaves_ + position;
  if (tree_[at].best == score) return;
  const std::uint32_t one = score < 0 ? 0 : 1;
  Summary sum{.feasible = one, .best = score, .ties = one};
  for (tree_[at] = sum; at > 1; tree_[at /= 2] = sum) {
    const Summary& sibling = tree_[at ^ 1];
    const std::int32_t best = std::max(sum.best, sibling.best);
    sum = {.feasible = sum.feasible + sibling.feasible,
           .best = best,
           .ties = sum.ties * static_cast<std::uint32_t>(sum.best == best) +
                   sibling.ties * static_cast<std::uint32_t>(sibling.best == best)};
  }
}

std::size_t ScoreTree::Extend(Cover& cover, std::size_t first, std::size_t& wanted) const {
  // Take ever larger subtrees to the right, until one holds the last node wanted.
  std::size_t at = leaves_ + first;
  while (true) {
    at >>= std::countr_zero(at);
    if (tree_[at].feasible >= wanted) break;
    cover.roots[cover.size++] = static_cast<std::uint32_t>(at);
    wanted -= tree_[at].feasible;
    if (std::has_single_bit(++at)) return positions_;
  }
  // Go down to that node, taking each left half that is passed over. Written without branches, which would be guesses.
  while (at < leaves_) {
    at *= 2;
    const auto passed = static_cast<std::size_t>(tree_[at].feasible < wanted);
    cover.roots[cover.size] = static_cast<std::uint32_t>(at);
    cover.size += passed;
    wanted -= passed * tree_[at].feasible;
    at += passed;
  }
  cover.roots[cover.size++] = static_cast<std::uint32_t>(at);
  wanted = 0;
  return at - leaves_ + 1;
}

std::optional<ScoreTree::Choice> ScoreTree::Search(std::size_t start, std::size_t enough, RandomStream& random) const {
  if (tree_[1].feasible == 0) return std::nullopt;
  Cover cover;
  std::size_t examined = positions_;
  if (tree_[1].feasible < enough) {
    cover.roots[cover.size++] = 1;
  } else {
    examined = Extend(cover, start, enough) - start;
    if (enough > 0) examined += Extend(cover, 0, enough);
  }

  std::int32_t best = -1;
  for (std::size_t i = 0; i < cover.size; ++i) best = std::max(best, tree_[cover.roots[i]].best);
  const auto ties_in = [&](std::size_t at) {
    return tree_[at].ties * static_cast<std::uint64_t>(tree_[at].best == best);
  };
  std::uint64_t ties = 0;
  for (std::size_t i = 0; i < cover.size; ++i) ties += ties_in(cover.roots[i]);

  std::uint64_t skip = random.Below(ties);
  std::size_t root = 0;
  for (; skip >= ties_in(cover.roots[root]); ++root) skip -= ties_in(cover.roots[root]);
  std::size_t at = cover.roots[root];
  while (at < leaves_) {
    at *= 2;
    const std::uint64_t on_left = ties_in(at);
    const auto go_right = static_cast<std::uint64_t>(skip >= on_left);
    skip -= go_right * on_left;
    at += go_right;
  }
  return Choice{.position = at - leaves_, .examined = examined};
}

}  // namespace fakefleet

#include "sim/scheduler/index/score_tree.h"

#include <gtest/gtest.h>

#include <set>

namespace fakefleet {
namespace {

struct NaiveSearch {
  NaiveSearch(const std::vector<std::int32_t>& scores, std::size_t start, std::size_t enough) {
    std::int32_t top = 0;
    while (examined < scores.size() && enough > 0) {
      const std::size_t position = (start + examined++) % scores.size();
      if (scores[position] >= 0) --enough;
      if (scores[position] < top) continue;
      if (scores[position] > top) best.clear();
      top = scores[position];
      best.insert(position);
    }
  }

  std::set<std::size_t> best;
  std::size_t examined = 0;
};

TEST(ScoreTree, FindsExactlyTheBestOfANaiveSearch) {
  RandomStream random(1, "score tree");
  for (const std::size_t size : {1U, 2U, 7U, 64U, 65U, 300U}) {
    ScoreTree tree(size);
    std::vector<std::int32_t> scores(size, -1);
    for (int step = 0; step < 600; ++step) {
      const std::size_t position = random.Below(size);
      scores[position] = static_cast<std::int32_t>(random.Below(6)) - 1;
      tree.Set(position, scores[position]);
      const std::size_t start = random.Below(size);
      const std::size_t enough = 1 + random.Below(size);
      const NaiveSearch naive(scores, start, enough);
      std::set<std::size_t> drawn;
      for (std::size_t draw = 0; draw <= 25 * naive.best.size(); ++draw) {
        const auto choice = tree.Search(start, enough, random);
        if (!choice) break;
        ASSERT_EQ(choice->examined, naive.examined);
        drawn.insert(choice->position);
      }
      ASSERT_EQ(drawn, naive.best) << size << " positions, step " << step;
    }
  }
}

}  // namespace
}  // namespace fakefleet

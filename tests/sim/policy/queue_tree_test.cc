#include "sim/policy/quota/queue_tree.h"

#include <gtest/gtest.h>

#include <random>

namespace fakefleet {
namespace {

using Tree = QueueTree<std::int64_t>;

TEST(QueueTree, SumsQuotaAndUsageUpThroughAnyDepth) {
  Tree tree;
  const QueueId company = tree.Add(), research = tree.Add(company), vision = tree.Add(research),
                speech = tree.Add(research), serving = tree.Add(company);
  const auto gpus = [&](QueueId id) -> Tree::Quota& { return tree.QuotaOf(id, "h100", "gpu"); };
  gpus(vision).nominal = 10;
  gpus(vision).lending_limit = 6;
  gpus(speech).nominal = 8;
  gpus(research).nominal = 2;
  gpus(research).borrowing_limit = 5;
  gpus(serving).nominal = 20;
  tree.QuotaOf(serving, "a100", "gpu").nominal = 100;
  tree.SumUp();

  EXPECT_EQ(gpus(research).total, 2 + 6 + 8);
  EXPECT_EQ(gpus(company).total, 16 + 20);
  EXPECT_EQ(gpus(speech).ceiling, 16 + 5);
  EXPECT_EQ(gpus(vision).ceiling, 4 + 16 + 5);

  gpus(vision).Use(7);
  EXPECT_EQ(gpus(company).usage, 3);  // The first 4 are its own.
  EXPECT_EQ(gpus(speech).Available(), 18);
  gpus(serving).Use(33);
  EXPECT_EQ(gpus(speech).Available(), 0);
  gpus(vision).Use(-7);
  EXPECT_EQ(gpus(vision).Available(), 4 + 3);
  EXPECT_EQ(tree.QuotaOf(serving, "a100", "gpu").Available(), 100);
}

TEST(QueueTree, QueuesThatTakeOnlyWhatIsAvailableKeepEveryLimitAndGuarantee) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::size_t limit) { return static_cast<std::int64_t>(random() % limit); };
    Tree tree;
    std::vector<Tree::Quota*> all{&tree.QuotaOf(tree.Add(), "", "gpu")}, leaves;
    while (tree.size() < 12) {
      all.push_back(&tree.QuotaOf(tree.Add(IdAt<QueueId>(random() % tree.size())), "", "gpu"));
      all.back()->nominal = below(10);
      if (below(2) == 0) all.back()->lending_limit = below(10);
      if (below(2) == 0) all.back()->borrowing_limit = below(10);
    }
    tree.SumUp();
    for (const QueueId id : IdsBelow<QueueId>(tree.size())) {
      if (tree.ChildrenOf(id).empty()) leaves.push_back(all[Index(id)]);
    }
    for (const Tree::Quota* quota : leaves) ASSERT_EQ(quota->Available(), quota->ceiling) << seed;
    for (int step = 0; step < 100; ++step) {
      Tree::Quota& leaf = *leaves[random() % leaves.size()];
      leaf.Use(below(3) == 0 ? -leaf.usage : leaf.Available());
      for (const Tree::Quota* quota : all) {
        ASSERT_LE(quota->usage, quota->total + quota->borrowing_limit.value_or(quota->parent ? 1000 : 0)) << seed;
        ASSERT_GE(quota->Available(), quota->guaranteed - quota->usage) << seed;
      }
    }
  }
}

}  // namespace
}  // namespace fakefleet

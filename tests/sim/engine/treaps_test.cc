#include "sim/core/treaps.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>

namespace fakefleet {
namespace {

TEST(Treaps, FindWhatAScanFinds) {
  constexpr std::uint64_t kItems = 400;
  struct Set {
    NodeId root = kNo<NodeId>;
    std::map<std::uint64_t, Duration> lengths;  // By rank, which is also the item's number.
  };
  Treaps<NodeId, std::uint64_t> trees;
  std::array<Set, 2> sets;
  RandomStream random(1, "treaps");
  for (int step = 0; step < 10'000; ++step) {
    const std::uint64_t rank = random.Below(kItems);
    Set& set = sets[rank % sets.size()];
    if (set.lengths.erase(rank) > 0) {
      trees.Erase(set.root, IdAt<NodeId>(rank));
    } else {
      trees.Insert(set.root, IdAt<NodeId>(rank), rank, set.lengths[rank] = Duration(random.Below(100)));
    }
    const std::uint64_t after = random.Below(kItems);
    const Duration longest = step % 4 == 0 ? kForever : Duration(random.Below(20));
    const auto found = std::find_if(set.lengths.upper_bound(after), set.lengths.end(),
                                    [&](const auto& entry) { return entry.second <= longest; });
    ASSERT_EQ(trees.Next(set.root, after, longest),
              found == set.lengths.end() ? kNo<NodeId> : IdAt<NodeId>(found->first));
  }
}

}  // namespace
}  // namespace fakefleet

#include "sim/core/slot_table.h"

#include <gtest/gtest.h>

#include "models/core/random.h"
#include "sim/cluster/job.h"

namespace fakefleet {
namespace {

// 60,000 jobs take the table from ordinary memory into a second slab of huge pages.
TEST(SlotTable, KeepsEveryValueInPlaceAsItGrowsAndResetsThoseRemoved) {
  JobTable jobs;
  std::vector<std::pair<JobId, const Job*>> alive;
  RandomStream random(1, "slots");
  while (alive.size() < 60'000) {
    const JobId id = jobs.Add();
    ASSERT_EQ(jobs[id].serial, 0);
    ASSERT_TRUE(jobs[id].pods.size() == 0);
    jobs[id].serial = Index(id) + 1;
    jobs[id].pods.Resize(Index(id) % 4);
    alive.emplace_back(id, &jobs[id]);
    if (random.Below(4) != 0) continue;
    std::swap(alive[random.Below(alive.size())], alive.back());
    jobs.Remove(alive.back().first);
    alive.pop_back();
  }
  EXPECT_EQ(jobs.size(), alive.size());
  for (const auto& [id, address] : alive) {
    ASSERT_EQ(&jobs[id], address);
    ASSERT_EQ(address->serial, Index(id) + 1);
    ASSERT_EQ(std::ranges::count(address->pods, kNo<PodId>), Index(id) % 4);
  }
}

}  // namespace
}  // namespace fakefleet

#include "fake_devices/nvidia/preference.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "models/core/random.h"

namespace fakefleet {
namespace {

using Positions = DevicePlugin::Positions;

Positions FirstPositions(std::size_t count) {
  Positions all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(BestEffort, TakesTheBestGroupOfTheBestSplit) {
  const PcieTree tree(
      {.gpus_by_numa_node = {{0, 1, 2, 3}, {4, 5, 6, 7}}, .switches = {{{0, 1}}, {{2, 3}}, {{4, 5}}, {{6, 7}}}}, 8, 0);
  struct Case {
    const char *name, *product;
    Positions available, required, expected;
  };
  const std::vector<Case> cases = {
      {"{1,4} {2,3} scores 60, the other splits 30", "A100-SXM4-40GB", {1, 2, 3, 4}, {}, {2, 3}},
      {"one GPU is the first", "A100-SXM4-40GB", {1, 2, 3}, {}, {1}},
      {"a required GPU does not break up a pair", "A100-SXM4-40GB", {1, 2, 3, 4}, {1}, {1, 4}},
      {"a required GPU is never left over", "A100-SXM4-40GB", {1, 2, 3}, {1}, {1, 2}},
      {"four on one NUMA node", "unknown", {1, 2, 4, 5, 6, 7}, {}, {4, 5, 6, 7}},
      {"two NVLinks beat one and a switch", "Tesla-V100-SXM2-16GB", {0, 1, 4}, {}, {0, 4}},
  };
  for (const Case& c : cases) {
    const auto score = [&](std::size_t a, std::size_t b) { return LinkScore(tree, FindGpuModel(c.product), 8, a, b); };
    EXPECT_EQ(PreferBestEffort(score, c.available, c.required, c.expected.size()), c.expected) << c.name;
  }
}

TEST(BestEffort, PassesOverTheBestPairIfItSpoilsTheRest) {
  const auto score = [](std::size_t a, std::size_t b) {
    return std::array{0, 50, 10, 60, 10, 50}[a + b] * (a == 0 && b == 3 ? 0 : 1);
  };
  EXPECT_EQ(PreferBestEffort(score, {0, 1, 2, 3}, {}, 2), (Positions{0, 1}));  // {1,2} scores 60, and leaves 0.
}

TEST(BestEffort, FindsAWholeSwitchOnALargeNode) {
  const auto score = [](std::size_t a, std::size_t b) { return a / 4 == b / 4 ? 50 : 10; };
  Positions available = FirstPositions(64);
  available.erase(available.begin() + 1);
  EXPECT_EQ(PreferBestEffort(score, available, {}, 4), (Positions{4, 5, 6, 7}));
}

TEST(Replicas, AreSpreadOrPacked) {
  const Positions available{1, 2, 3, 4, 5, 8};  // Of three devices with three replicas, 1, 0 and 2 are in use.
  EXPECT_EQ(PreferReplicas(ReplicaPolicy::kDistributed, 3, available, {}, 1), (Positions{3}));
  EXPECT_EQ(PreferReplicas(ReplicaPolicy::kDistributed, 3, available, {}, 2), (Positions{1, 3}));
  EXPECT_EQ(PreferReplicas(ReplicaPolicy::kPacked, 3, available, {}, 3), (Positions{1, 2, 8}));
}

TEST(Preference, AlwaysGivesDistinctAvailableDevicesWithTheRequiredOnes) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "preference");
    Positions available{0}, required;
    for (std::size_t position = 1; position < 18; ++position) {
      if (random.Below(2) == 0) continue;
      available.push_back(position);
      if (random.Below(6) == 0) required.push_back(position);
    }
    const std::size_t count = required.size() + random.Below(available.size() - required.size() + 1);
    const auto score = [seed](std::size_t a, std::size_t b) { return static_cast<std::int64_t>(((a * b) + seed) % 7); };
    for (const Positions& chosen : {PreferBestEffort(score, available, required, count),
                                    PreferReplicas(ReplicaPolicy::kDistributed, 4, available, required, count),
                                    PreferReplicas(ReplicaPolicy::kPacked, 4, available, required, count)}) {
      EXPECT_EQ(chosen.size(), count);
      EXPECT_TRUE(std::ranges::includes(available, chosen));
      EXPECT_TRUE(std::ranges::includes(chosen, required));
    }
  }
}

}  // namespace
}  // namespace fakefleet

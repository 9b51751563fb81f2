#include "fake_devices/pcie/pcie_tree.h"

#include <gtest/gtest.h>

namespace fakefleet {
namespace {

using enum PcieCloseness;

TEST(PcieTree, PutsWhatIsNotListedOnNumaNodeZero) {
  const PcieTree tree({}, 2, 1);
  EXPECT_EQ(tree.NumaNodeOfGpu(1), 0);
  EXPECT_EQ(tree.NumaNodeOfNic(0), 0);
  EXPECT_EQ(tree.BetweenGpus(0, 1), kSameNumaNode);
}

TEST(PcieTree, PutsASwitchAndItsNicsOnTheNumaNodeOfItsFirstGpu) {
  const PcieTree tree({.gpus_by_numa_node = {{0}, {}, {1, 2, 3}}, .switches = {{.gpus = {1, 2}, .nics = {1}}}}, 4, 2);
  EXPECT_EQ(tree.NumaNodeOfNic(0), 0);
  EXPECT_EQ(tree.NumaNodeOfNic(1), 2);
  EXPECT_EQ(tree.BetweenGpus(1, 2), kSameSwitch);
  EXPECT_EQ(tree.BetweenGpus(2, 3), kSameNumaNode);
  EXPECT_EQ(tree.BetweenGpus(0, 1), kOtherNumaNode);
}

TEST(PcieTree, IgnoresAbsentDevicesAndKeepsAGpuOnItsStatedNumaNode) {
  const PcieTree tree({.gpus_by_numa_node = {{0}, {1, 2, -1}}, .switches = {{.gpus = {0, 1}, .nics = {5}}}}, 2, 1);
  EXPECT_EQ(tree.NumaNodeOfGpu(1), 1);
  EXPECT_EQ(tree.NumaNodeOfNic(0), 0);
}

}  // namespace
}  // namespace fakefleet

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fake_devices/nfd/pci_labels.h"
#include "tests/fake_devices/kubelet/groups.h"

namespace fakefleet::kubelet_test {
namespace {

Amount Allocatable(const Machine& machine) { return AmountOf(machine.node().allocatable, kNvidiaGpu); }

Machine WithXid(const Machine& before, std::int32_t gpu, std::int32_t code = 79) {
  return {before,
          {.nvidia = AfterXid(before.hardware().nvidia.value_or(NvidiaGpus{}), before.state().nvidia, gpu, code)}};
}

TEST(Nfd, LabelsTheWhitelistedClassesWithTheChosenFields) {
  struct Case {
    const char* name;
    NfdConfig config;
    Names labels;
    std::size_t complaints;
  };
  const std::vector<Case> cases = {
      {"the operator's", {}, {"10de.present", "15b3.present", "15b3.sriov.capable"}, 0},
      {"NFD's own", {{"03", "0b40", "12"}, {}}, {"0302_10de.present"}, 0},
      {"a fixed order", {{"03"}, {"device", "class"}}, {"0302_20b0.present"}, 0},
      {"VFs are devices too", {{"0207"}, {"device"}}, {"101b.present", "101b.sriov.capable", "101c.present"}, 0},
      {"no valid field", {{"03"}, {"colour"}}, {"0302_10de.present"}, 1},
      {"an ID that is not modelled", {{"03"}, {"subsystem_device"}}, {"0000.present"}, 1},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    Hardware hardware = A100s(2);
    hardware.nics = {{.name = "ib0", .vfs = 2}};
    hardware.nfd = c.config;
    Labels expected;
    for (const std::string& label : c.labels) expected["feature.node.kubernetes.io/pci-" + label] = "true";
    EXPECT_EQ(OfferNfd(hardware).labels, expected);
    EXPECT_EQ(OfferNfd(hardware).complaints.size(), c.complaints);
  }
}

TEST(Machine, LetsStatedLabelsAndEventsWin) {
  NodeGroup group = PoolOf(A100s(2));
  group.node.labels["nvidia.com/gpu.product"] = "mine";
  const Machine machine(group);
  EXPECT_EQ(FindLabel(machine.node().labels, "nvidia.com/gpu.product"), "mine");
  MachineState state = machine.state();
  state.labels = {{"nvidia.com/gpu.count", std::nullopt}};
  EXPECT_FALSE(Machine(machine, state).node().labels.contains("nvidia.com/gpu.count"));
  state.labels = {{"nvidia.com/gpu.deploy.operands", "false"}};
  EXPECT_EQ(Allocatable(Machine(machine, state)), Amount{0});
}

TEST(Machine, LetsAPlainCountReplaceAPlugin) {
  NodeGroup group = PoolOf(A100s(8));
  group.node.capacity = group.node.allocatable = {{"nvidia.com/gpu", Amount{3}}};
  const Machine machine(group);
  EXPECT_EQ(Allocatable(machine), Amount{3});
  EXPECT_EQ(machine.devices().size(), 3U);
  EXPECT_EQ(machine.gpus(), kWholeCard * 3);
}

TEST(Machine, LosesACardToAnXid) {
  NodeGroup plain = PoolOf({});
  plain.node.capacity = plain.node.allocatable = {{"nvidia.com/gpu", Amount{4}}};
  for (const NodeGroup& group : {PoolOf(A100s(4)), plain, NodeObject(plain.node.capacity)}) {
    const Machine sound(group);
    EXPECT_EQ(Allocatable(WithXid(sound, 0, 13)), Amount{4});
    const Machine broken = WithXid(WithXid(sound, 0), 0);
    EXPECT_EQ(Allocatable(broken), Amount{3});
    EXPECT_EQ(AmountOf(broken.node().capacity, kNvidiaGpu), Amount{4});
    EXPECT_EQ(broken.gpus_down(), kWholeCard);
    EXPECT_EQ(NamesOf(broken, broken.Admit({.containers = {Gpus(3)}}, {}, {})), (Names{"GPU-1", "GPU-2", "GPU-3"}));
  }
}

TEST(Machine, InfersTheCardsOfANodeObject) {
  struct Case {
    const char* name;
    Resources offered;
    Labels labels;
    std::int64_t cards;
    std::string last_device;
    GpuShare its_share;
  };
  const std::string gpu = "nvidia.com/gpu";
  const std::vector<Case> cases = {
      {"no labels", {{gpu, {8}}}, {}, 8, "GPU-7", kWholeCard},
      {"replicas", {{gpu, {8}}}, {{gpu + ".count", "2"}, {gpu + ".replicas", "4"}}, 2, "GPU-1::3", kWholeCard / 4},
      {"stale replicas", {{gpu, {4}}}, {{gpu + ".count", "4"}, {gpu + ".replicas", "4"}}, 4, "GPU-3", kWholeCard},
      {"nonsense", {{gpu, {2}}}, {{gpu + ".count", "99999999999"}, {gpu + ".replicas", "x"}}, 2, "GPU-1", kWholeCard},
      {"renamed", {{gpu, {0}}, {gpu + ".shared", {6}}}, {{gpu + ".count", "2"}}, 2, "GPU-1::2", kWholeCard / 3},
      {"single",
       {{gpu, {24}}},
       {{gpu + ".count", "24"}, {gpu + ".product", "NVIDIA-A100-SXM4-40GB-MIG-2g.10gb"}},
       8,
       "MIG-7-2g.10gb-2",
       kWholeCard * 2 / 7},
      {"single, bound by memory",
       {{gpu, {28}}},
       {{gpu + ".product", "NVIDIA-A100-SXM4-40GB-MIG-1g.10gb"}},
       7,
       "MIG-6-1g.10gb-3",
       kWholeCard / 7},
      {"mixed",
       {{gpu, {1}}, {"nvidia.com/mig-3g.20gb", {2}}},
       {{gpu + ".count", "2"}},
       2,
       "MIG-1-3g.20gb-1",
       kWholeCard * 3 / 7},
      {"an A30 without labels", {{"nvidia.com/mig-1g.6gb", {8}}}, {}, 2, "MIG-1-1g.6gb-3", kWholeCard / 4},
      {"AMD", {{"amd.com/gpu", {2}}}, {}, 2, "amdgpu-1", kWholeCard},
      {"Intel", {{"gpu.intel.com/xe", {2}}}, {}, 2, "card1-0", kWholeCard},
      {"Intel, shared",
       {{"gpu.intel.com/i915", {30}}},
       {{"gpu.intel.com/gpu-numbers", "0.1.1"}, {"gpu.intel.com/gpu-numbers2", "Z0"}},
       3,
       "card10-9",
       kWholeCard / 10},
      {"no card", {{"rdma/hca", {3}}}, {}, 0, "2", {}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const NodeGroup group = NodeObject(c.offered, c.labels);
    const Machine machine(group);
    EXPECT_EQ(machine.node(), group.node);
    EXPECT_EQ(machine.gpus(), kWholeCard * c.cards);
    ASSERT_FALSE(machine.devices().empty());
    EXPECT_EQ((machine.devices().end() - 1)->name, c.last_device);
    EXPECT_EQ((machine.devices().end() - 1)->share, c.its_share);
    std::map<std::string, GpuShare> by_card;
    for (const Device& device : machine.devices()) EXPECT_LE(by_card[device.card] += device.share, kWholeCard);
  }
}

}  // namespace
}  // namespace fakefleet::kubelet_test

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "fake_devices/kubelet/topology_manager.h"
#include "models/core/random.h"
#include "tests/fake_devices/kubelet/groups.h"

namespace fakefleet::kubelet_test {
namespace {

using testing::HasSubstr;
using Fate = Admission::Fate;
using Containers = std::vector<AdmissionRequest::ContainerRequest>;
using enum ContainerKind;
using enum TopologyPolicy;

TEST(DeviceManager, ReusesOnlyTheDevicesOfOrdinaryInitContainers) {
  struct Case {
    const char* name;
    Containers containers;
    std::size_t held;
  };
  const std::vector<Case> cases = {
      {"apps add up", {Gpus(1), Gpus(2)}, 3},
      {"the pod keeps all of an init container's", {Gpus(4, kInit), Gpus(1), Gpus(1)}, 4},
      {"an app needs more than was left", {Gpus(1, kInit), Gpus(3)}, 3},
      {"a sidecar keeps its own", {Gpus(2, kSidecar), Gpus(2)}, 4},
      {"an init container runs beside an earlier sidecar", {Gpus(1, kSidecar), Gpus(3, kInit), Gpus(1)}, 4},
      {"a later sidecar reuses", {Gpus(3, kInit), Gpus(1, kSidecar), Gpus(2)}, 3},
  };
  for (const NodeGroup& group : {PoolOf(A100s(8)), NodeObject({{"nvidia.com/gpu", Amount{8}}})}) {
    for (const Case& c : cases) {
      EXPECT_EQ(Machine(group).Admit({.containers = c.containers}, {}, {}).devices.size(), c.held) << c.name;
    }
  }
}

TEST(DeviceManager, RefusesInTheKubeletsWords) {
  NodeGroup group = NodeObject({{"nvidia.com/gpu", Amount{2}}});
  const Admission short_of_one = Machine(group).Admit({.containers = {Gpus(2)}}, Busy({0}), {});
  EXPECT_EQ(short_of_one.fate, Fate::kRefused);
  EXPECT_EQ(short_of_one.reason, "UnexpectedAdmissionError");
  EXPECT_EQ(short_of_one.message,
            "Allocate failed due to requested number of devices unavailable for nvidia.com/gpu. "
            "Requested: 2, Available: 1, which is unexpected");
  EXPECT_TRUE(short_of_one.devices.empty());

  group.node.allocatable["nvidia.com/gpu"] = {};
  EXPECT_THAT(Machine(group).Admit({.containers = {Gpus(1)}}, {}, {}).message, HasSubstr("no healthy devices present"));
}

TEST(DeviceManager, PassesOnThePluginsRefusal) {
  Hardware hardware = A100s(1);
  hardware.nvidia->plugin_config.sharing = {.way = GpuSharing::Way::kTimeSlicing,
                                            .fail_requests_greater_than_one = true,
                                            .resources = {{.resource = "nvidia.com/gpu", .replicas = 4}}};
  const NodeGroup group = PoolOf(hardware);
  const Admission two = Machine(group).Admit({.containers = {Gpus(2)}}, {}, {});
  EXPECT_THAT(two.message, HasSubstr("maximum request size for shared resources is 1; found 2"));
  EXPECT_THAT(two.advice, HasSubstr("failRequestsGreaterThanOne"));
  EXPECT_EQ(Machine(group).Admit({.containers = {Gpus(1), Gpus(1)}}, {}, {}).devices.size(), 2U);
}

TEST(DeviceManager, GivesARunningPodWhatIsLeft) {
  NodeGroup group = NodeObject({{"nvidia.com/gpu", Amount{3}}});
  group.node.allocatable["nvidia.com/gpu"] = Amount{2};
  const Machine machine(group);
  const Admission admission = machine.Admit({.containers = {Gpus(8)}, .is_already_running = true}, Busy({0}), {});
  EXPECT_EQ(admission.fate, Fate::kRuns);
  EXPECT_EQ(NamesOf(machine, admission), (Names{"GPU-1", "GPU-2"}));
}

TEST(DeviceManager, TakesTheCardsThatTheExtenderChose) {
  const NodeGroup group = NodeObject({{"gpu.intel.com/i915", Amount{4}}, {"gpu.intel.com/millicores", Amount{2000}}},
                                     {{"gpu.intel.com/gpu-numbers", "0.1"}});
  const Machine machine(group);
  const Resources one{{"gpu.intel.com/i915", Amount{1}}};
  const std::vector<DeviceId>& second_card = machine.bookable_devices().at(1).ids;
  const AdmissionRequest request{.containers = {{kInit, one}, {kApp, one}, {kApp, one}}};
  EXPECT_EQ(NamesOf(machine, machine.Admit(request, {}, second_card)), (Names{"card1-0", "card1-1"}));
}

TEST(TopologyManager, AdmitsByPolicyAndScope) {
  struct Case {
    const char* name;
    KubeletConfig config;
    std::vector<std::size_t> busy;
    Containers containers;
    bool admitted;
    Names devices;  // Where the rules leave no choice.
  };
  const std::vector<Case> cases = {
      {"none ignores NUMA", {kNone}, {0, 1, 2, 4, 5, 6}, {Gpus(2)}, true, {"GPU-3", "GPU-7"}},
      {"best-effort aligns", {kBestEffort}, {0, 1, 2, 4, 6}, {Gpus(2)}, true, {"GPU-5", "GPU-7"}},
      {"best-effort spans", {kBestEffort}, {0, 1, 2, 4, 5, 6}, {Gpus(2)}, true, {"GPU-3", "GPU-7"}},
      {"restricted refuses a needless span", {kRestricted}, {0, 1, 2, 4, 5, 6}, {Gpus(2)}, false, {}},
      {"restricted allows a needed one", {kRestricted}, {}, {Gpus(5)}, true, {}},
      {"single-numa-node allows none", {kSingleNumaNode}, {}, {Gpus(5)}, false, {}},
      {"a shortage reads the same", {kRestricted}, {0}, {Gpus(8)}, false, {}},
      {"containers align alone", {kSingleNumaNode}, {}, {Gpus(3), Gpus(3)}, true, {}},
      {"or together", {kSingleNumaNode, true}, {}, {Gpus(3), Gpus(3)}, false, {}},
      {"a reused device ties the app down", {kSingleNumaNode}, {0, 1, 2}, {Gpus(1, kInit), Gpus(2)}, false, {}},
      {"pod scope looks ahead", {kSingleNumaNode, true}, {0, 1, 2}, {Gpus(1, kInit), Gpus(2)}, true, {}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    Hardware hardware = A100s(8);
    hardware.pcie.gpus_by_numa_node = {{0, 1, 2, 3}, {4, 5, 6, 7}};
    hardware.kubelet = c.config;
    const NodeGroup group = PoolOf(hardware);
    const Machine machine(group);
    const Admission admission = machine.Admit({.containers = c.containers}, Busy(c.busy), {});
    EXPECT_EQ(admission.reason, c.admitted ? "" : "TopologyAffinityError");
    if (!c.devices.empty()) {
      EXPECT_EQ(NamesOf(machine, admission), c.devices);
    }
  }
}

TEST(TopologyManager, AdvisesTheSmallestStepThatAdmits) {
  Hardware hardware = A100s(8);
  hardware.pcie.gpus_by_numa_node = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  hardware.kubelet = {kSingleNumaNode};
  const NodeGroup group = PoolOf(hardware);
  const Machine machine(group);
  const auto says = [&](int gpus, const std::vector<std::size_t>& busy, std::string_view words) {
    return machine.Admit({.containers = {Gpus(gpus)}}, Busy(busy), {}).advice.find(words) != std::string::npos;
  };
  EXPECT_TRUE(says(5, {}, "to restricted"));
  EXPECT_TRUE(says(2, {0, 1, 2, 4, 5, 6}, "to best-effort"));
  EXPECT_TRUE(says(5, {0, 1, 2, 4}, "too few free"));
}

TEST(TopologyManager, PrefersOnlyAMaskThatAllResourcesPrefer) {
  const NumaDemand anywhere{.wanted = 1, .total = {2, 2}, .usable = {2, 2}};
  const NumaDemand on_second{.wanted = 1, .total = {1, 1}, .usable = {0, 1}};
  const NumaDemand on_both{.wanted = 3, .total = {2, 2}, .usable = {2, 2}};
  EXPECT_EQ(Align(kRestricted, 2, std::vector{anywhere, on_second}), 0b10U);
  EXPECT_EQ(Align(kRestricted, 2, std::vector{on_both, on_second}), std::nullopt);
  EXPECT_EQ(Align(kBestEffort, 2, std::vector{on_both, on_second}), 0b11U);
}

TEST(Runtime, DecidesWhetherCudaStarts) {
  struct Case {
    const char* name;
    ContainerRuntime runtime;
    std::string handler, driver, cuda;
    Fate fate;
    std::string advice;
  };
  const std::vector<Case> cases = {
      {"CDI", {}, "", "580.82.07", "13.0", Fate::kRuns, ""},
      {"runc alone", {.cdi = false}, "", "580.82.07", "", Fate::kCrashes, "runtime.default to nvidia"},
      {"nvidia by default", {.cdi = false, .default_handler = "nvidia"}, "", "580.82.07", "", Fate::kRuns, ""},
      {"RuntimeClass", {.cdi = false}, "nvidia", "580.82.07", "", Fate::kRuns, ""},
      {"no handler", {.handlers = {"runc"}}, "nvidia", "580.82.07", "", Fate::kNeverCreated, "runtime.handlers"},
      {"old driver", {}, "", "470.256.02", "12.4", Fate::kCrashes, "driver 525.60 or newer"},
      {"just new enough", {}, "", "450.80.02", "11.8", Fate::kRuns, ""},
      {"just too old", {}, "", "450.80.01", "11.8", Fate::kCrashes, "nvidia.driver"},
      {"10.x goes by minor version", {}, "", "418.39", "10.2", Fate::kCrashes, "440.33"},
      {"no CUDA version stated", {}, "", "390.12", "", Fate::kRuns, ""},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    Hardware hardware = A100s(1);
    hardware.runtime = c.runtime;
    hardware.nvidia->driver = c.driver;
    const NodeGroup group = PoolOf(hardware);
    const Admission admission =
        Machine(group).Admit({.containers = {Gpus(1)}, .runtime_handler = c.handler, .cuda = c.cuda}, {}, {});
    EXPECT_EQ(admission.fate, c.fate);
    EXPECT_EQ(admission.devices.size(), 1U);
    EXPECT_THAT(admission.advice, HasSubstr(c.advice));
  }
}

TEST(Runtime, OfANodeObjectIsJudgedByItsDriverLabelAlone) {
  const Resources gpu{{"nvidia.com/gpu", Amount{1}}};
  const NodeGroup bare = NodeObject(gpu);
  const NodeGroup old = NodeObject(gpu, {{"nvidia.com/cuda.driver.major", "520"}});
  const AdmissionRequest request{.containers = {Gpus(1)}, .runtime_handler = "kata", .cuda = "12.0"};
  EXPECT_EQ(Machine(bare).Admit(request, {}, {}).fate, Fate::kRuns);
  EXPECT_EQ(Machine(old).Admit(request, {}, {}).message,
            "CUDA driver version is insufficient for CUDA runtime version");
}

NodeGroup RandomPool(RandomStream& random) {
  const auto up_to = [&](std::uint64_t most) { return static_cast<std::int32_t>(random.Below(most) + 1); };
  Hardware hardware = A100s(up_to(8));
  hardware.pcie.gpus_by_numa_node.resize(3);
  for (std::int32_t gpu = 0; gpu < hardware.nvidia->count; ++gpu) {
    hardware.pcie.gpus_by_numa_node[random.Below(3)].push_back(gpu);
  }
  if (random.Below(3) == 0) hardware.nvidia->mig_config.name = "all-2g.10gb";
  if (random.Below(2) == 0) {
    hardware.nvidia->plugin_config.sharing = {.way = GpuSharing::Way::kTimeSlicing,
                                              .resources = {{.resource = "nvidia.com/gpu", .replicas = 1 + up_to(12)}}};
  }
  hardware.intel = IntelGpus{
      .cards = {{.name = "card0", .numa_node = 0}, {.name = "card1", .numa_node = 1}},
      .flags = {.shared_dev_num = up_to(40), .allocation_policy = static_cast<IntelAllocationPolicy>(random.Below(3))}};
  hardware.kubelet = {.topology_policy = static_cast<TopologyPolicy>(random.Below(4)),
                      .pod_scope = random.Below(2) == 0};
  NodeGroup group = PoolOf(hardware);
  group.node.capacity = group.node.allocatable = {{"example.com/fpga", Amount{up_to(100)}}};
  return group;
}

PodTemplate RandomPod(RandomStream& random) {
  PodTemplate pod;
  for (const ContainerKind kind : {kInit, kSidecar, kInit, kApp, kApp}) {
    Container& container = pod.containers.emplace_back(Container{.kind = kind});
    for (const char* resource : {"nvidia.com/gpu", "gpu.intel.com/i915", "example.com/fpga"}) {
      if (random.Below(4) == 0) container.requests[resource] = Amount{static_cast<std::int64_t>(random.Below(3) + 1)};
    }
  }
  return pod;
}

TEST(DeviceManager, NeverGivesADeviceTwice) {
  std::size_t admitted = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "admission");
    const NodeGroup group = RandomPool(random);
    const Machine sound(group);
    const Machine machine(sound, {.nvidia = AfterXid(*group.hardware->nvidia, sound.state().nvidia, 0, 79)});
    DeviceBits in_use;
    std::vector<std::vector<DeviceId>> running;
    for (int step = 0; step < 150; ++step) {
      if (!running.empty() && random.Below(3) == 0) {
        std::swap(running[random.Below(running.size())], running.back());
        for (const DeviceId id : running.back()) in_use.Remove(id);
        running.pop_back();
      }
      const PodTemplate pod = RandomPod(random);
      const Admission admission = machine.Admit(AdmissionRequestOf(pod), in_use, {});
      Resources given;
      for (const DeviceId id : admission.devices) {
        ASSERT_FALSE(in_use.Has(id));
        ASSERT_TRUE(machine.devices()[id].healthy);
        in_use.Add(id);
        given[machine.devices()[id].resource] += Amount{1};
      }
      ASSERT_TRUE(std::ranges::is_sorted(admission.devices));
      if (admission.fate == Fate::kRefused) {
        ASSERT_TRUE(given.empty());
        continue;
      }
      for (const auto& [resource, amount] : TotalRequests(pod))
        ASSERT_EQ(AmountOf(given, resource), amount) << resource;
      running.push_back(admission.devices);
      ++admitted;
    }
  }
  EXPECT_GT(admitted, 1000U);
}

}  // namespace
}  // namespace fakefleet::kubelet_test

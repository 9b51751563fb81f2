#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

constexpr std::string_view kInSevenths = "migConfig: all-1g.10gb";
constexpr std::string_view kInQuarters = "sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}";
constexpr std::string_view kInQuartersByMps = "sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}";

std::string A100Pool(std::string_view name, int cards, std::string_view division, std::string_view more = "") {
  return fmt::format("{{name: {}, nvidia: {{product: NVIDIA-A100-SXM4-80GB, count: {}, {}}}, {}}}", name, cards,
                     division, more);
}

std::string Pools(std::string_view pools, std::string_view more = "") {
  return ScenarioYaml(fmt::format("controlPlane: ideal, pools: [{}], {}", pools, more));
}

std::string PartOfAUnit(std::string_view name, double part, std::string_view spec = "") {
  return PodYaml(name, "", fmt::format("gpu-fraction: '{}', fakefleet/duration: 1h", part), spec);
}

TEST(CardsHeld, AFractionIsOfTheUnitThatTheNodeOffers) {
  for (const auto& [division, units] :
       {std::pair{std::string_view{}, 1}, {kInSevenths, 7}, {kInQuarters, 4}, {kInQuartersByMps, 4}}) {
    SCOPED_TRACE(division);
    std::string input = Pools(A100Pool("p", 1, division));
    for (int pod = 0; pod < 2 * units; ++pod) input += PartOfAUnit(fmt::format("w-{}", pod), 0.5);
    const Outcome run = RunOf(input);
    EXPECT_EQ(run.Metric("makespan_s"), 3600);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_allocation"), 1);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_useful"), 1);
    EXPECT_NEAR(run.Metric("offered_load"), 1, 1e-9);
  }
}

TEST(CardsHeld, APodWithAFractionGetsItsOtherDevices) {
  const std::string half = "gpu-fraction: '0.5', fakefleet/duration: 1h";
  const Outcome run = RunOf(Pools(A100Pool("p", 2, "", "resources: {example.com/nic: 2}")) +
                            PodYaml("a", "example.com/nic: 1", half) + PodYaml("b", "example.com/nic: 1", half));
  const auto names = [&run](std::string_view pod) {
    std::vector<std::string> held;
    for (const DeviceRecord& device : run.Pod(pod).devices) held.push_back(device.resource + " " + device.device);
    return held;
  };
  EXPECT_THAT(names("a"), testing::UnorderedElementsAre("nvidia.com/gpu GPU-0::500m", "example.com/nic 0"));
  EXPECT_THAT(names("b"), testing::UnorderedElementsAre("nvidia.com/gpu GPU-0::500m", "example.com/nic 1"));
}

TEST(CardsHeld, APodWithAFractionNeedsTheRuntimeToo) {
  const Outcome run = RunOf(Pools(A100Pool("p", 1, "", "runtime: {cdi: false}"), "until: 2h") +
                            PartOfAUnit("w", 0.5, "restartPolicy: Never"));
  EXPECT_EQ(run.Pod("w").phase, PodPhase::kFailed);
  EXPECT_THAT(run.Pod("w").message, testing::HasSubstr("CUDA driver version is insufficient"));
}

TEST(CardsHeld, AFractionThatIsHeldIsNotAlsoDown) {
  for (const char* event : {"cordon: 2h", "xid: {gpu: 0, code: 79}"}) {
    SCOPED_TRACE(event);
    const Outcome run =
        RunOf(Pools(A100Pool("p", 1, "") + ", " + A100Pool("idle", 1, "", "taints: [{key: k, effect: NoSchedule}]"),
                    fmt::format("until: 1h, events: [{{at: 30m, node: p-0, {}}}]", event)) +
              PartOfAUnit("w", 0.75));
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_down"), 0.25 / 2);
  }
}

TEST(CardsHeld, NoCardIsCountedTwice) {
  const std::string dumped_node =
      "apiVersion: v1\nkind: Node\nmetadata: {name: gpu}\nstatus: {allocatable: {cpu: 8, pods: 110, nvidia.com/gpu: "
      "1}}\n---\n";
  const std::string sliced_later = R"(apiVersion: v1
kind: ConfigMap
metadata: {name: plugin}
data:
  default: "version: v1\nflags: {migStrategy: none}"
  sliced: "version: v1\nsharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}"
---
)";
  const struct {
    const char* name;
    std::string input;
  } cases[] = {
      {"a dump with more fractions than fit",
       dumped_node + PartOfAUnit("a", 0.7, "nodeName: gpu") + PartOfAUnit("b", 0.7, "nodeName: gpu")},
      {"a dump with a fraction of a card that is held whole",
       dumped_node + PartOfAUnit("a", 0.5, "nodeName: gpu") +
           PodYaml("b", "nvidia.com/gpu: 1", "fakefleet/duration: 1h", "nodeName: gpu")},
      {"time-slicing is turned on under a pod",
       Pools(A100Pool("p", 1, ""), "events: [{at: 1m, node: p-0, label: {nvidia.com/device-plugin.config: sliced}}]") +
           sliced_later + PodYaml("a", "nvidia.com/gpu: 1", "fakefleet/duration: 1h") +
           PodYaml("b", "nvidia.com/gpu: 1", "fakefleet/duration: 10m")},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(c.input);
    EXPECT_EQ(run.Metric("makespan_s"), 3600);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_allocation"), 1);
  }
}

TEST(CardsHeld, ANodeThatIsRemovedEndsItsPodsGracePeriods) {
  const Outcome run =
      RunOf(GpuNodes(1, "events: [{at: 2710, pool: node, scale: 0}]") + PodYaml("a", "nvidia.com/gpu: 8") + Urgent(8),
            {"controlPlane=real"});
  EXPECT_EQ(run.Pod("a").finished, 2710);
}

TEST(JobWithoutAManifest, TakesWholeCardsIfItWantsSeveral) {
  for (const std::string_view division : {kInSevenths, kInQuarters, kInQuartersByMps}) {
    SCOPED_TRACE(division);
    const std::string jobs =
        "policy: gang, workloads: [{name: one, gpus: 1, duration: 1h}, {name: four, gpus: 4, duration: 1h}]";
    const Outcome divided = RunOf(Pools(A100Pool("parts", 8, division), jobs));
    EXPECT_EQ(divided.Job("one-0").state, PodPhase::kSucceeded);
    EXPECT_THAT(divided.Pod("four-0").message, testing::HasSubstr("1 node(s) offered only parts of cards"));

    const Outcome beside =
        RunOf(Pools(A100Pool("parts", 8, division) + ", " + A100Pool("whole", 2, "", "count: 2"), jobs));
    EXPECT_THAT(beside.Pod("four-0-0").node, testing::StartsWith("whole"));
    EXPECT_THAT(beside.Pod("four-0-1").node, testing::StartsWith("whole"));
  }
}

TEST(JobWithoutAManifest, ToleratesOnlyTheTaintOfItsResource) {
  for (const auto& [taint, completed] : {std::pair{"key: nvidia.com/gpu, value: present, effect: NoSchedule", 1},
                                         {"key: nvidia.com/gpu, effect: NoExecute", 1},
                                         {"key: dedicated, value: infra, effect: NoSchedule", 0}}) {
    SCOPED_TRACE(taint);
    const Outcome run = RunOf(Pools(A100Pool("p", 8, "", fmt::format("taints: [{{{}}}]", taint)),
                                    "workloads: [{name: w, gpus: 2, duration: 1h}]"));
    EXPECT_EQ(run.Metric("jobs_completed"), completed);
  }
}

TEST(JobWithoutAManifest, UsesTheRdmaThatItsNodesHave) {
  for (const auto& [fabric, transport] :
       {std::pair{"nics: [{name: ib0, gbps: 200}]", "rdma"}, {"resources: {rdma/ib: 1}", "rdma"}, {"", "tcp"}}) {
    SCOPED_TRACE(fabric);
    const std::string input = Pools(A100Pool("p", 8, "", fmt::format("count: 2, {}", fabric)),
                                    "workloads: [{name: w, gpus: 16, duration: 1h, profile: bert-large}]");
    EXPECT_EQ(RunOf(input).Metric("makespan_s"),
              RunOf(input, {fmt::format("network.transport={}", transport)}).Metric("makespan_s"));
  }
}

}  // namespace
}  // namespace fakefleet

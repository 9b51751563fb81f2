#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fake_devices/machine.h"
#include "sim/explain.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::string_view kTwoFlex = "preset: intel-flex-170";
constexpr std::string_view kTwoL4 = "nvidia: {product: NVIDIA-L4, count: 2}";

std::string OnePool(std::string_view fields, std::string_view spec = "") {
  return ScenarioYaml(fmt::format("until: 1h, pools: [{{name: p, {}}}], {}", fields, spec));
}

std::string IntelOperator(std::string_view spec, std::string_view name = "a") {
  return fmt::format(
      "{{apiVersion: deviceplugin.intel.com/v1, kind: GpuDevicePlugin, metadata: {{name: {}}}, spec: {{{}}}}}\n---\n",
      name, spec);
}

std::string IntelDaemonSet(std::string_view container, std::string_view tag = "devel") {
  return fmt::format(
      "{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: d}}, spec: {{selector: {{matchLabels: {{a: b}}}}, "
      "template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: c, image: 'intel/intel-gpu-plugin:{}', "
      "{}}}]}}}}}}}}\n---\n",
      tag, container);
}

std::string NfdOperator(std::string_view worker, std::string_view spec = "") {
  return fmt::format(
      "{{apiVersion: nfd.kubernetes.io/v1, kind: NodeFeatureDiscovery, metadata: {{name: n}}, "
      "spec: {{workerConfig: {{configData: '{}'}}, {}}}}}\n---\n",
      worker, spec);
}

std::string PciRule(std::string_view expressions) {
  return fmt::format(
      "{{apiVersion: nfd.k8s-sigs.io/v1alpha1, kind: NodeFeatureRule, metadata: {{name: r}}, spec: {{rules: "
      "[{{name: r, labels: {{pci-10de.present: 'true'}}, matchFeatures: [{{feature: pci.device, "
      "matchExpressions: {{{}}}}}]}}]}}}}\n---\n",
      expressions);
}

std::string LabelledNode(std::string_view labels, std::string_view resources = "") {
  return fmt::format(
      "{{apiVersion: v1, kind: Node, metadata: {{name: real, labels: {{{}}}}}, "
      "status: {{capacity: {{cpu: 8, memory: 8Gi, pods: 9, {}}}}}}}\n---\n",
      labels, resources);
}

struct OfferCase {
  std::string yaml;
  std::int64_t amount;
  std::string complaint, resource = "gpu.intel.com/i915";
};

void ExpectOffers(const std::vector<OfferCase>& cases) {
  for (const OfferCase& c : cases) {
    SCOPED_TRACE(c.yaml);
    const Scenario scenario = ScenarioOf(c.yaml);
    const Machine machine(scenario.node_groups.at(0));
    EXPECT_EQ(AmountOf(machine.node().allocatable, c.resource).value, c.amount);
    EXPECT_THAT(machine.complaints(), Each(Not(HasSubstr("hunter2"))));
    if (c.complaint.empty()) {
      EXPECT_THAT(machine.complaints(), IsEmpty());
    } else {
      EXPECT_THAT(machine.complaints(), Contains(HasSubstr(c.complaint)));
    }
  }
}

TEST(IntelDeployment, FollowsAGpuDevicePlugin) {
  const std::string flex = OnePool(kTwoFlex);
  const std::string tainted = OnePool("preset: intel-flex-170, taints: [{key: team, effect: NoSchedule}]");
  const std::string on_real = "nodeSelector: {intel.feature.node.kubernetes.io/gpu: 'true'}, sharedDevNum: 3";
  ExpectOffers({
      {flex + IntelOperator(on_real), 6},
      {OnePool("intel: {fakedev: {DevCount: 2}}") + IntelOperator(on_real), 0, "lacks the label intel.feature"},
      {OnePool("preset: intel-flex-170, intel: {sharedDevNum: 5}") + IntelOperator(on_real), 10},
      {flex + IntelOperator(on_real) + IntelOperator("nodeSelector: {gpu.intel.com/product: Max_1550}", "b"), 6},
      {flex + IntelOperator(on_real) + IntelOperator("", "b"), 2, "both run there"},
      {flex + IntelOperator(on_real) + IntelOperator("sharedDevNum: 4"), 8},
      {tainted + IntelOperator(""), 0, "the taint team"},
      {tainted + IntelOperator("tolerations: [{key: team, operator: Exists}]"), 2},
      {flex + IntelOperator("denyIDs: '0x1234,0x56c0'"), 0, "denied"},
      {flex + IntelOperator("enableMonitoring: true"), 1, "", "gpu.intel.com/monitoring"},
      {flex + IntelOperator("enableMonitoring: true, image: 'intel-gpu-plugin:0.35.0'"), 1, "",
       "gpu.intel.com/i915_monitoring"},
      {OnePool("like: real") + LabelledNode("gpu.intel.com/device-id.0380-56c0.count: '2'", "gpu.intel.com/i915: 20") +
           IntelOperator("sharedDevNum: 3"),
       6},
  });
  for (const char* refused : {"sharedDevNum: 0", "preferredAllocationPolicy: packed", "allowIDs: 56c0",
                              "allowIDs: '0x56c0', denyIDs: '0x56c1'"}) {
    EXPECT_ANY_THROW(ScenarioOf(flex + IntelOperator(refused))) << refused;
  }
}

TEST(IntelDeployment, ReadsArgumentsAsGoDoes) {
  const std::string flex = OnePool(kTwoFlex);
  const auto with = [&flex](std::string_view args) { return flex + IntelDaemonSet(fmt::format("args: [{}]", args)); };
  ExpectOffers({
      {with("-v, '2', --shared-dev-num, '3'"), 6},
      {with("-shared-dev-num=2, -enable-monitoring, -shared-dev-num=010"), 16},
      {with("-enable-monitoring, 'true', -shared-dev-num=3"), 2},
      {with("-shared-dev-num 3"), 0, "with no space"},
      {with("-shared-dev-nun=3"), 0, "did you mean -shared-dev-num?"},
      {with("-v=1, -hunter2=hunter2"), 0, "args[1]: flag provided but not defined"},
      {with("-allocation-policy=hunter2"), 0, "invalid value for flag -allocation-policy"},
      {with("-shared-dev-num"), 0, "needs an argument"},
      {with("-shared-dev-num=0"), 0, "greater than zero"},
      {flex + IntelDaemonSet("args: ['-shared-dev-num=$(SHARES)'], env: [{name: SHARES, value: '4'}]"), 8},
      {flex + IntelDaemonSet("command: [/usr/local/bin/intel_gpu_device_plugin, -shared-dev-num=4]"), 8},
      {flex + IntelDaemonSet("args: [-shared-dev-num=2, -resource-manager]", "0.32.1"), 2000, "",
       "gpu.intel.com/millicores"},
      {flex + IntelDaemonSet("args: [-shared-dev-num=2, -resource-manager]", "0.34.0"), 0, "went in v0.34"},
  });
  EXPECT_ANY_THROW(ScenarioOf(with("'-shared-dev-num=$(UNKNOWN)'")));
  EXPECT_ANY_THROW(ScenarioOf(flex + IntelDaemonSet("command: [sh, -c, start]")));
}

TEST(NfdObjects, DecideWhetherTheGpuOperatorFindsANode) {
  const auto row = [](const std::string& objects, std::int64_t gpus, std::string complaint = "") {
    return OfferCase{OnePool(kTwoL4) + objects, gpus, std::move(complaint), "nvidia.com/gpu"};
  };
  const std::string by_class = NfdOperator("sources: {pci: {devicelabelfields: [class]}}");
  ExpectOffers({
      row(NfdOperator("# nothing"), 2),
      row(by_class, 0, "no GPU node found"),
      row(NfdOperator("core: {labelSources: [all, -pci]}"), 0, "core.labelSources"),
      row(NfdOperator("core: {noPublish: true}"), 0, "noPublish"),
      row(NfdOperator("core: {labelWhiteList: ^cpu-}"), 0, "labelWhiteList"),
      row(NfdOperator("", "labelWhiteList: '^(cpu|pci)-'"), 2),
      row(NfdOperator("", "operand: {workerNodeSelector: {a: b}}"), 0, "lacks the label a=b"),
      row(by_class + PciRule("vendor: {op: In, value: [10de]}"), 2),
      row(by_class + PciRule("vendor: {op: In, value: [10de]}, class: {op: NotIn, value: ['0302']}"), 0, "no GPU node"),
  });
}

TEST(LabelledCards, TellCardsFromShares) {
  struct Case {
    const char *labels, *resources;
    double gpus, down;
  };
  const char* eight = "gpu.intel.com/device-id.0380-56c0.count: '8'";
  const std::vector<Case> cases = {
      {eight, "gpu.intel.com/i915: 16", 8, 0},
      {eight, "gpu.intel.com/i915: 70", 7, 0},  // A PF and its seven VFs.
      {"gpu.intel.com/device-id.0300-9a49.count: '1', gpu.intel.com/device-id.0380-56c0.count: '2'",
       "gpu.intel.com/i915: 6", 3, 0},
      {"", "gpu.intel.com/i915: 6", 6, 0},
      {eight, "", 8, 8},
      {"nvidia.com/gpu.count: '4'", "nvidia.com/gpu: 0", 4, 4},
      {"nvidia.com/gpu.count: '4'", "nvidia.com/gpu: 3", 4, 1},
      {"nvidia.com/gpu.count: '4'", "volcano.sh/vgpu-number: 40", 0, 0},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} {}", c.labels, c.resources));
    const Outcome run = RunOf(ScenarioYaml("until: 1h") + LabelledNode(c.labels, c.resources) + PodYaml("p", "cpu: 1"));
    EXPECT_EQ(run.Metric("gpus"), c.gpus);
    EXPECT_EQ(run.Metric("gpu_hours_down"), c.down);
  }
}

TEST(LabelledCards, AreDownWhileNoPluginOffersThem) {
  const std::string pod = PodYaml("p", "nvidia.com/gpu: 1");
  const Outcome never = RunOf(OnePool(kTwoL4) + NfdOperator("core: {noPublish: true}") + pod);
  EXPECT_EQ(never.Metric("gpu_hours_down"), 2);
  EXPECT_EQ(never.Metric("gpu_hours_fragmented"), 0);
  const Outcome later = RunOf(
      OnePool(kTwoL4, "events: [{at: 30m, pool: p, label: {nvidia.com/gpu.deploy.device-plugin: 'false'}}]") + pod);
  EXPECT_EQ(later.Metric("gpu_hours_down"), 0.5);  // The pod keeps its card.
}

TEST(LabelledCards, PointAtTheMissingPlugin) {
  struct Case {
    const char *label, *resource;
    bool points;
  };
  const std::vector<Case> cases = {
      {"feature.node.kubernetes.io/pci-10de.present: 'true'", "nvidia.com/gpu", true},
      {"cloud.google.com/gke-accelerator: nvidia-l4", "nvidia.com/gpu", true},
      {"feature.node.kubernetes.io/amd-gpu: 'true'", "amd.com/gpu", true},
      {"feature.node.kubernetes.io/pci-0300_8086.present: 'true'", "gpu.intel.com/i915", true},
      {"feature.node.kubernetes.io/pci-8086.present: 'true'", "gpu.intel.com/i915", false},
      {"nvidia.com/gpu.present: 'false'", "nvidia.com/gpu", false},
      {"nvidia.com/gpu.present: 'true'", "amd.com/gpu", false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.label);
    const Scenario scenario = ScenarioOf(LabelledNode(c.label) + PodYaml("p", fmt::format("{}: 1", c.resource)));
    const std::vector<std::string> causes = ExplainPod(scenario, "default/p", WhichAttempt::kLast).causes;
    EXPECT_THAT(causes, Contains(testing::ContainsRegex("node real.*plugin")).Times(c.points ? 1 : 0));
    EXPECT_EQ(ExplainJob(scenario, "default/p").causes, causes);
  }
}

TEST(OtherResourceAdvice, KeepsToOneUnit) {
  struct Case {
    const char *offered, *asked;
    int swaps;
  };
  const std::vector<Case> cases = {
      {"nvidia.com/gpu: 20", "nvidia.com/gpucores: 5", 0},
      {"nvidia.com/gpumem: 4000", "nvidia.com/gpu: 1", 0},
      {"nvidia.com/gpumem: 4000", "nvidia.com/gpumem-percentage: 50", 0},
      {"nvidia.com/hostdev: 4", "nvidia.com/gpu: 1", 0},
      {"nvidia.com/gpu: 8", "nvidia.com/gpu: 1, nvidia.com/mig-1g.5gb: 1", 0},
      {"gpu.intel.com/xe: 2", "gpu.intel.com/i915: 1", 1},
      {"gpu.intel.com/millicores: 1000", "gpu.intel.com/millicore: 100", 1},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.asked);
    const Scenario scenario = ScenarioOf(LabelledNode("", c.offered) + PodYaml("p", c.asked));
    EXPECT_THAT(ExplainPod(scenario, "default/p", WhichAttempt::kLast).suggestions,
                Contains(testing::Field(&Suggestion::kind, "other-resource")).Times(c.swaps));
  }
}

}  // namespace
}  // namespace fakefleet

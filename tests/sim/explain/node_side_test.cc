#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sim/explain.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// One node of four A100s. `nvidia` and `pool` are further fields.
std::string Pool(std::string_view nvidia, std::string_view pool = "") {
  return ScenarioYaml(
      fmt::format("pools: [{{name: n, count: 1, cpu: 8, memory: 8Gi, nvidia: {{product: NVIDIA-A100-SXM4-40GB, count: "
                  "4, {}}}, {}}}]",
                  nvidia, pool));
}

std::string Sliced(std::string_view more) {
  return fmt::format("sharing: {{timeSlicing: {{resources: [{{name: nvidia.com/gpu, replicas: 2}}], {}}}}}", more);
}

PodExplanation ExplainP(const std::string& yaml) {
  return ExplainPod(ScenarioOf(yaml), "default/p", WhichAttempt::kLast);
}

struct Fault {
  std::string yaml, cause, kind, change;
};

std::vector<Fault> Faults() {
  const std::string one = PodYaml("p", "nvidia.com/gpu: 1");
  const std::string slice = PodYaml("p", "nvidia.com/mig-2g.10gb: 1");
  const auto selecting = [](std::string_view label) {
    return PodYaml("p", "nvidia.com/gpu: 1", "", fmt::format("nodeSelector: {{{}}}", label));
  };
  const std::string product = "nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB";
  const std::string classed =
      "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}\n---\n" +
      PodYaml("p", "nvidia.com/gpu: 1", "", "runtimeClassName: nvidia");
  return {
      {Pool("", "nfd: {}") + selecting("feature.node.kubernetes.io/pci-10de.present: 'true'"),
       "wants pci-10de.present, but NFD gives pci-0302_10de.present", "nfd", "deviceLabelFields to [vendor]"},
      {Pool("") + selecting("feature.node.kubernetes.io/pci-0302_10de.present: 'true'"), "NFD gives pci-10de.present",
       "nfd", "[class, vendor]"},
      {Pool("", "nfd: {deviceLabelFields: [vendor, device]}") + one, "no GPU node found", "nfd", "[vendor]"},
      {Pool("", "runtime: {cdi: false}") + one, "runtime", "default-runtime", "runtime.default to nvidia"},
      {Pool("", "runtime: {cdi: false, handlers: [runc]}") + one, "runtime", "default-runtime", "runtime.handlers"},
      {Pool("", "runtime: {cdi: false}") + one, "runtime", "cdi", "runtime.cdi to true"},
      {Pool("", "runtime: {handlers: [runc]}") + classed, "handler", "runtime-handler", "add nvidia"},
      {Pool("driver: 470.57.02") + PodYaml("p", "nvidia.com/gpu: 1", "fakefleet/cuda: '12.4'"), "driver", "driver",
       "newer"},
      {Pool("migConfig: all-balanced") + one, "more than one MIG device type", "mig-config", "all-disabled"},
      {Pool("migConfig: all-2g.10gb") + slice, "only nvidia.com/gpu", "mig-strategy", "mixed"},
      {Pool("migStrategy: mixed") + slice, "no nvidia.com/mig-2g.10gb", "mig-config", "all-2g.10gb"},
      {Pool("") + slice, "no nvidia.com/mig-2g.10gb", "combination",
       "all-2g.10gb, and set nvidia.migStrategy to mixed"},
      {Pool("") + selecting(product + "-MIG-1g.5gb"), "names the MIG profile", "mig-config", "all-1g.5gb"},
      {Pool(Sliced("renameByDefault: true")) + one, "only nvidia.com/gpu.shared", "rename-shared", "to false"},
      {Pool(Sliced("")) + selecting(product), "gains -SHARED", "drop-selector", "gpu.product"},
      {Pool(Sliced("failRequestsGreaterThanOne: true")) + PodYaml("p", "nvidia.com/gpu: 2"), "pool n",
       "shared-request-limit", "to false"},
      {Pool("numaNodes: [[0, 1], [2, 3]]", "kubelet: {topologyManagerPolicy: single-numa-node}") +
           PodYaml("p", "nvidia.com/gpu: 3"),
       "NUMA", "topology-policy", "restricted"},
  };
}

TEST(ExplainNodeSide, NamesTheCauseAndAFixWhoseSettingsWork) {
  for (const Fault& fault : Faults()) {
    SCOPED_TRACE(fault.yaml);
    const PodExplanation explanation = ExplainP(fault.yaml);
    EXPECT_THAT(explanation.causes, Contains(HasSubstr(fault.cause)));
    const auto fix = std::ranges::find(explanation.suggestions, fault.kind, &Suggestion::kind);
    ASSERT_NE(fix, explanation.suggestions.end());
    EXPECT_THAT(fix->change, HasSubstr(fault.change));
    if (fix->settings.empty()) continue;
    const Outcome fixed = RunOf(fault.yaml, fix->settings);
    EXPECT_EQ(fixed.pods.back().phase, PodPhase::kRunning);
    EXPECT_EQ(fixed.pods.back().reason, "");
  }
}

TEST(ExplainNodeSide, BlamesNoComponentThatThePodDoesNotNeed) {
  const std::string broken = Pool("migConfig: all-balanced");
  EXPECT_THAT(ExplainP(broken + PodYaml("p", "cpu: 9")).causes, IsEmpty());
  EXPECT_THAT(ExplainP(broken + PodYaml("p", "rdma/ib: 1")).causes, IsEmpty());
  EXPECT_THAT(ExplainP(broken + PodYaml("p", "nvidia.com/gpu: 1", "", "nodeSelector: {team: a}")).causes, IsEmpty());
}

TEST(ExplainNodeSide, SuggestsNoRequestThatTheKubeletWouldRefuse) {
  const std::string nine = PodYaml("p", "nvidia.com/gpu: 9");
  EXPECT_EQ(ExplainP(Pool(Sliced("")) + nine).suggestions.size(), 1U);
  EXPECT_THAT(ExplainP(Pool(Sliced("failRequestsGreaterThanOne: true")) + nine).suggestions, IsEmpty());
}

}  // namespace
}  // namespace fakefleet

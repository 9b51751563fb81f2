#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::string A100s(std::string_view pool, std::string_view events = "") {
  return ScenarioYaml(fmt::format(
      "pools: [{{name: node, cpu: 8, nvidia: {{product: NVIDIA-A100-SXM4-40GB, count: 2}}, {}}}], events: [{}]", pool,
      events));
}

TEST(Kubelet, RestartPolicyDecidesWhatFollowsACrash) {
  struct Case {
    const char* policy;
    PodPhase phase;
    const char* reason;
    double gpus_held;
  };
  for (const Case& c :
       {Case{"Never", PodPhase::kFailed, "Error", 0}, Case{"OnFailure", PodPhase::kRunning, "CrashLoopBackOff", 0.5}}) {
    SCOPED_TRACE(c.policy);
    const Outcome run =
        RunOf(A100s("runtime: {cdi: false}") +
              PodYaml("p", "nvidia.com/gpu: 1", "fakefleet/duration: 5s", std::string("restartPolicy: ") + c.policy));
    EXPECT_EQ(run.Pod("p").phase, c.phase);
    EXPECT_EQ(run.Pod("p").reason, c.reason);
    EXPECT_EQ(run.Metric("gpu_allocation_final"), c.gpus_held);
    EXPECT_THAT(run.result.warnings, Contains(HasSubstr("CUDA driver version is insufficient")));
  }
}

TEST(Kubelet, ChecksAPodThatSkippedTheScheduler) {
  struct Case {
    const char *limits, *spec, *reason;
  };
  for (const Case& c :
       {Case{"cpu: 8", "", ""}, Case{"cpu: 9", "", "OutOfcpu"}, Case{"cpu: 1", "nodeSelector: {a: b}", "NodeAffinity"},
        Case{"nvidia.com/gpu: 3", "", "UnexpectedAdmissionError"}}) {
    SCOPED_TRACE(c.limits);
    EXPECT_EQ(RunOf(A100s("") + PodYaml("p", c.limits, "", std::string("nodeName: node-0, ") + c.spec)).Pod("p").reason,
              c.reason);
  }
}

TEST(NodeEvents, AnXidThatIsNotFatalOnlyShrinksTheNode) {
  const Outcome run = RunOf(A100s("", "{at: 1m, node: node-0, xid: {gpu: 0, code: 92}}") +
                            PodYaml("first", "nvidia.com/gpu: 1", "fakefleet/duration: 1h") +
                            PodYaml("second", "nvidia.com/gpu: 1", "fakefleet/submit-at: 2m"));
  EXPECT_EQ(run.Pod("first").phase, PodPhase::kSucceeded);
  EXPECT_EQ(run.Pod("second").bound, 3600);
  EXPECT_EQ(run.Pod("second").devices.at(0).card, "GPU-1");
}

TEST(NodeEvents, AMigChangeTakesSevenMinutesAndFailsUnderARunningPod) {
  const std::string cluster = A100s("", "{at: 1m, pool: node, migConfig: all-2g.10gb}");
  const std::string wide = PodYaml("wide", "nvidia.com/gpu: 5", "fakefleet/submit-at: 2m");
  EXPECT_EQ(RunOf(cluster + wide).Pod("wide").bound, 480);

  const Outcome busy = RunOf(cluster + wide + PodYaml("holder", "nvidia.com/gpu: 1"));
  EXPECT_EQ(busy.Pod("holder").phase, PodPhase::kRunning);
  EXPECT_EQ(busy.Pod("wide").phase, PodPhase::kPending);
  EXPECT_THAT(busy.events.back().message, HasSubstr("mig.config.state is failed"));
}

TEST(NodeEvents, ALabelLetsInAPodThatSpreadsOverIt) {
  const Outcome run =
      RunOf(A100s("", "{at: 5m, node: node-0, label: {row: a}}") +
            PodYaml("p", "cpu: 1", "",
                    "topologySpreadConstraints: [{maxSkew: 1, topologyKey: row, whenUnsatisfiable: DoNotSchedule}]"));
  EXPECT_EQ(run.Pod("p").bound, 300);
}

TEST(IntelCards, AreFittedOneByOne) {
  std::string input =
      ScenarioYaml("pools: [{name: node, intel: {fakedev: {DevCount: 2}, sharedDevNum: 10, resourceManager: true}}]");
  for (const auto& [name, millicores] : {std::pair{"a", 600}, {"b", 600}, {"c", 500}, {"d", 300}}) {
    input += PodYaml(name, fmt::format("gpu.intel.com/i915: 1, gpu.intel.com/millicores: {}", millicores));
  }
  const Outcome run = RunOf(input);
  EXPECT_EQ(run.Pod("b").devices.at(0).card, "card1");
  EXPECT_THAT(run.Pod("c").message, HasSubstr("Not enough GPU-resources"));
  EXPECT_EQ(run.Pod("d").devices.at(0).card, "card0");
}

}  // namespace
}  // namespace fakefleet

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

std::string OneGpu() { return ScenarioYaml("pools: [{name: node, resources: {nvidia.com/gpu: 1}}]"); }

std::string GpuPod(std::string_view name, int at, int duration, std::string_view spec = "") {
  return PodYaml(name, "nvidia.com/gpu: 1",
                 fmt::format("fakefleet/submit-at: '{}', fakefleet/duration: '{}'", at, duration), spec);
}

TEST(Queue, OrdersWaitingPodsAsKubeSchedulerDoes) {
  struct Case {
    const char* name;
    std::string pods;
    const char* plane;
    const char* next;  // To get the GPU when `holder` ends.
  };
  const std::vector<Case> cases = {
      {"earlier first", GpuPod("holder", 0, 100) + GpuPod("a", 1, 9) + GpuPod("b", 2, 9), "real", "a"},
      {"priority first",
       GpuPod("holder", 0, 100) + GpuPod("a", 1, 9) + GpuPod("b", 2, 9, "priority: 5, preemptionPolicy: Never"), "real",
       "b"},
      {"the retry after five minutes resets a's queue time",
       GpuPod("holder", 0, 400) + GpuPod("a", 1, 9) + GpuPod("b", 200, 9), "real", "b"},
      {"an ideal control plane keeps the order", GpuPod("holder", 0, 400) + GpuPod("a", 1, 9) + GpuPod("b", 200, 9),
       "ideal", "a"},
      {"a new pod passes one that is backing off", GpuPod("holder", 0, 100) + GpuPod("a", 99, 9) + GpuPod("b", 100, 9),
       "real", "b"},
      {"with nothing else to do, backoff delays nobody", GpuPod("holder", 0, 100) + GpuPod("a", 99, 9), "real", "a"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(OneGpu() + c.pods, {std::string("controlPlane=") + c.plane});
    EXPECT_EQ(run.Pod(c.next).bound, run.Pod("holder").finished);
  }
}

TEST(Queue, APodThatHasFailedOftenBacksOffBehindANewerOne) {
  std::string input = OneGpu() + GpuPod("holder", 0, 60) + GpuPod("old", 1, 9) + GpuPod("young", 56, 9);
  // Each of these retries the parked pods when it ends. By 55 s, `old` backs off for the full 10 s.
  for (const int end : {10, 20, 30, 40, 55}) {
    input += PodYaml(fmt::format("tick-{}", end), "cpu: 1", fmt::format("fakefleet/duration: '{}'", end));
  }
  const Outcome run = RunOf(input);
  EXPECT_EQ(run.Pod("young").bound, 60);
  EXPECT_EQ(run.Pod("old").bound, 69);
}

TEST(Queue, APodThatDoesNotFitBlocksNobody) {
  const Outcome run = RunOf(OneGpu() + PodYaml("large", "nvidia.com/gpu: 2") + GpuPod("small", 0, 5));
  EXPECT_EQ(run.Pod("small").bound, 0);
  EXPECT_THAT(run.Pod("large").message, HasSubstr("1 Insufficient nvidia.com/gpu"));
}

TEST(Queue, GatedPodsAndPodsOfMissingNodesStayPending) {
  const Outcome run = RunOf(OneGpu() + GpuPod("gated", 0, 5, "schedulingGates: [{name: example.com/wait}]") +
                            GpuPod("lost", 0, 5, "nodeName: elsewhere"));
  EXPECT_EQ(run.Pod("gated").reason, "SchedulingGated");
  EXPECT_EQ(run.Pod("lost").reason, "NodeNotFound");
  EXPECT_EQ(run.Metric("pods_pending"), 2);
}

TEST(RateLimit, BindsBurstAndThenKeepThePace) {
  const std::string input = ScenarioYaml(R"(pools: [{name: node, count: 5}], workloads: [{name: p, count: 300, template:
      {apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: app}]}}}])");
  const Outcome real = RunOf(input);
  EXPECT_EQ(real.Pod("p-99").bound, 0);
  EXPECT_EQ(real.Pod("p-100").bound, 0.02);
  EXPECT_EQ(real.Metric("last_bind_s"), 4);
  EXPECT_EQ(RunOf(input, {"controlPlane=ideal"}).Metric("last_bind_s"), 0);
  EXPECT_EQ(RunOf(input, {"until=1s"}).Pod("p-299").reason, "Binding");
}

TEST(Preemption, VictimsHoldTheirResourcesThroughTheGracePeriod) {
  const std::string input = OneGpu() + GpuPod("victim", 0, 1000, "terminationGracePeriodSeconds: 45") +
                            GpuPod("urgent", 10, 100, "priority: 9") + GpuPod("sneak", 55, 100);
  const Outcome run = RunOf(input);
  EXPECT_EQ(run.Pod("victim").reason, "Preempted");
  EXPECT_EQ(run.Pod("victim").finished, 55);
  EXPECT_EQ(run.Pod("urgent").bound, 55);
  EXPECT_EQ(run.Pod("sneak").bound, 155);
  EXPECT_EQ(run.Metric("preemptions"), 1);
  EXPECT_EQ(RunOf(input, {"controlPlane=ideal"}).Pod("urgent").bound, 10);
}

TEST(Preemption, ANomineeKeepsItsRoomFromLesserPods) {
  const Outcome run =
      RunOf(ScenarioYaml("pools: [{name: node, resources: {nvidia.com/gpu: 2}}]") + GpuPod("victim", 0, 1000) +
            GpuPod("sneak", 20, 5) + PodYaml("urgent", "nvidia.com/gpu: 2", "fakefleet/submit-at: 10s", "priority: 9"));
  EXPECT_EQ(run.Pod("urgent").bound, 40);
  EXPECT_EQ(run.Pod("sneak").phase, PodPhase::kPending);
}

}  // namespace
}  // namespace fakefleet

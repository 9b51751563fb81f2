#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "models/core/random.h"
#include "sim/explain.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::string_view kOneGpuEach = "containers: [{name: m, image: x, resources: {limits: {nvidia.com/gpu: 1}}}]";

std::string GpuFleet(int nodes, std::string_view more) {
  return ScenarioYaml(
      fmt::format("pools: [{{name: n, count: {}, resources: {{nvidia.com/gpu: 8}}}}], {}", nodes, more));
}

std::string BarePods(int count, std::string_view spec = "", std::string_view name = "p") {
  return fmt::format(
      "{{name: {}, count: {}, template: {{apiVersion: v1, kind: Pod, metadata: {{labels: {{a: b}}}}, "
      "spec: {{{}, {}}}}}}}",
      name, count, kOneGpuEach, spec);
}

std::string OneJob(int pods, std::string_view more = "") {
  return fmt::format(
      "{{name: j, template: {{apiVersion: batch/v1, kind: Job, spec: {{parallelism: {0}, completions: {0}, "
      "template: {{spec: {{restartPolicy: Never, {1}}}}}}}}}, {2}}}",
      pods, kOneGpuEach, more);
}

std::string Running(int nodes, std::string_view workloads, std::string_view more = "") {
  return GpuFleet(nodes, fmt::format("workloads: [{}], {}", workloads, more));
}

Outcome Unverified(const std::string& input, const Settings& settings) {
  return RunOf(ScenarioOf(input, settings), {});
}

double BusySeconds(const Outcome& run) { return run.Metric("scheduler_busy") * run.Metric("simulated_s"); }

// 400 pods take (400 - burst) / rate.
TEST(Throttles, TheLimitThatBindsSetsTheTimeAndIsNamed) {
  struct Case {
    std::string workload;
    Settings settings;
    const char* binding;
    double last_bind_s;
  };
  const std::string in_queue = "{name: p, count: 400, gpus: 1, queue: q}";
  const std::vector<Case> cases = {
      {BarePods(400), {}, "kube-scheduler", 6},
      {BarePods(400), {"controlPlane.qps=100"}, "kube-scheduler", 3},
      {BarePods(400), {"controlPlane={qps: 100, burst: 200}"}, "kube-scheduler", 2},
      {OneJob(400), {}, "job-controller", 18.5},
      {OneJob(400), {"controlPlane.controllerQps=100"}, "kube-scheduler", 6},
      {OneJob(400), {"controlPlane.controllerQps=1000", "controlPlane.qps=10"}, "kube-scheduler", 30},
      {OneJob(400, "queue: q"), {"policy=kueue"}, "job-controller", 18.5},
      {OneJob(400, "queue: q"), {"policy=kueue+kube-default+kube-default"}, "job-controller", 18.5},
      {in_queue, {"policy=kueue", "controlPlane.kueueQps=20"}, "kueue", 35},  // Three requests each.
      {BarePods(400), {"policy=volcano", "controlPlane={volcanoQps: 100, volcanoBurst: 50}"}, "volcano-scheduler", 3.5},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} {}", c.workload, fmt::join(c.settings, " ")));
    const Outcome run =
        RunOf(Running(50, c.workload, "queues: [{name: q, quota: 400}, {name: default, quota: 400}]"), c.settings);
    EXPECT_NEAR(run.Metric("last_bind_s"), c.last_bind_s, 1e-3);
    const ComponentUse* const binding = BindingComponent(run.result.components);
    ASSERT_NE(binding, nullptr);
    EXPECT_EQ(binding->component, c.binding);
    EXPECT_NEAR(binding->longest_held_s, c.last_bind_s, 1e-3);
  }
}

TEST(Throttles, KubeSchedulersSettingsAreNoLimitOfVolcanos) {
  const Outcome run =
      RunOf(Running(50, BarePods(400)), {"policy=volcano", "controlPlane={qps: 1, schedulerSpeed: 0.01}"});
  EXPECT_EQ(run.Metric("last_bind_s"), 0);
  EXPECT_EQ(run.Metric("api_requests"), 400);
  EXPECT_EQ(run.result.metrics[Metric::kSchedulerBusy], std::nullopt);
}

// Each pod costs 0.6 ms, and 5.7 us for each of the 100 nodes of its sample. The first second is free.
TEST(Throttles, TheSchedulerHasASpeedUnderEveryPolicyThatStandsForIt) {
  for (const char* policy : {"kube-default", "coscheduling", "gang", "kueue", "binpack", "fifo+topology"}) {
    SCOPED_TRACE(policy);
    const Outcome run = RunOf(Running(100, BarePods(200)),
                              {fmt::format("policy={}", policy), "controlPlane={qps: -1, schedulerSpeed: 0.1}"});
    EXPECT_NEAR(run.Metric("last_bind_s"), (200 * 0.0117) - 1, 1e-3);
    EXPECT_EQ(run.Pod("p-80").bound, 0);
    EXPECT_EQ(run.Metric("scheduling_attempts"), 200);
    EXPECT_EQ(run.Metric("scheduler_busy"), 1);
    EXPECT_EQ(BindingComponent(run.result.components)->setting, "controlPlane.schedulerSpeed");
  }
}

TEST(Throttles, RulesAndFailuresCostMore) {
  struct Case {
    const char* spec;
    double least_ms, most_ms;  // For each pod, on 2,000 nodes.
  };
  const std::vector<Case> cases = {
      {"", 4.4, 4.5},
      {"topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: "
       "DoNotSchedule, "
       "labelSelector: {matchLabels: {a: b}}}]",
       7, 7.3},
      {"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
       "kubernetes.io/hostname, labelSelector: {matchLabels: {a: b}}}]}}",
       5.4, 5.7},
      {"nodeSelector: {no: such}", 5.1, 5.3},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.spec);
    const double each_ms = 1000 * BusySeconds(Unverified(Running(2000, BarePods(50, c.spec)), {"until=10s"})) / 50;
    EXPECT_GE(each_ms, c.least_ms);
    EXPECT_LE(each_ms, c.most_ms);
  }
}

TEST(Throttles, ASearchForVictimsCostsMore) {
  const auto busy_with = [](std::string_view spec) {
    return BusySeconds(RunOf(Running(10, BarePods(80) + ", " + BarePods(1, spec, "late")), {"until=5s"}));
  };
  EXPECT_NEAR(busy_with("") - busy_with("preemptionPolicy: Never"), 10 * 9e-6, 2e-6);
  const std::string full = Running(10, BarePods(80));
  const auto busy_at = [&](int priority) {
    return BusySeconds(RunOf(
        full + PodYaml("late", "nvidia.com/gpu: 1", "fakefleet/submit-at: 1s", fmt::format("priority: {}", priority)),
        {"until=5s"}));
  };
  EXPECT_GT(busy_at(9) - busy_at(0), 5e-3);
}

TEST(Throttles, AnUrgentPodPassesThoseThatTheSchedulerHasNotComeTo) {
  const Outcome run = RunOf(
      Running(50, BarePods(300)) + PodYaml("urgent", "nvidia.com/gpu: 1", "fakefleet/submit-at: 2s", "priority: 9"),
      {"controlPlane={qps: -1, schedulerSpeed: 0.01}"});
  EXPECT_LT(run.Pod("urgent").bound, 2.5);
  EXPECT_GT(run.Metric("last_bind_s"), 20);
}

// The job is admitted at 0 and has nodes from 100 s, by when all its pods exist.
TEST(Throttles, AGatedJobsPodsAreCreatedFromItsAdmission) {
  const std::string input =
      Running(25, "{name: first, count: 25, gpus: 8, duration: 100s, queue: r}, " + OneJob(200, "queue: q"),
              "queues: [{name: q, quota: 200}, {name: r, quota: 200}]");
  for (const char* policy : {"kueue", "kueue+gang", "kueue+fifo"}) {
    SCOPED_TRACE(policy);
    const Outcome run = RunOf(input, {fmt::format("policy={}", policy), "controlPlane.qps=-1"});
    EXPECT_EQ(run.Metric("last_bind_s"), 100);
    EXPECT_EQ(BindingComponent(run.result.components), nullptr);
  }
}

TEST(Throttles, TimeIsLostOnlyUntilTheRunEnds) {
  struct Case {
    const char *setting, *binding, *reason;
  };
  for (const Case& c : {Case{"controlPlane={qps: 1, burst: 1}", "kube-scheduler", "Binding"},
                        Case{"controlPlane.schedulerSpeed=0.001", "scheduler-speed", "Queued"}}) {
    SCOPED_TRACE(c.setting);
    const Outcome run = RunOf(Running(50, BarePods(400)), {c.setting, "until=10s"});
    EXPECT_EQ(run.Pod("p-399").reason, c.reason);
    double waited = 0;
    for (const PodRow& pod : run.pods) waited += pod.bound.value_or(10);
    const ComponentUse* const binding = BindingComponent(run.result.components);
    ASSERT_NE(binding, nullptr);
    EXPECT_EQ(binding->component, c.binding);
    EXPECT_EQ(binding->longest_held_s, 10);
    EXPECT_NEAR(binding->held_s, waited, 1e-6);
  }
}

// Whenever one of the 10 short pods leaves, the scheduler tries the 20 that can never fit.
TEST(Throttles, RetriesInVainAreCounted) {
  std::string input = Running(1, BarePods(20, "nodeSelector: {no: such}"));
  for (int i = 0; i < 10; ++i)
    input += PodYaml(fmt::format("short-{}", i), "cpu: 0", fmt::format("fakefleet/duration: {}s", 20 * (i + 1)));
  EXPECT_EQ(RunOf(input, {"until=210s"}).Metric("scheduling_attempts"), 10 + (20 * 11));
}

TEST(Throttles, NothingIsMeasuredUnderAnIdealControlPlane) {
  const Outcome run = RunOf(Running(50, OneJob(400)), {"controlPlane=ideal"});
  EXPECT_TRUE(run.result.components.empty());
  for (const Metric metric : {Metric::kSchedulingAttempts, Metric::kApiRequests, Metric::kSchedulerBusy})
    EXPECT_EQ(run.result.metrics[metric], std::nullopt);
}

TEST(Throttles, ExplainNamesTheLimit) {
  const Scenario scenario = ScenarioOf(Running(50, OneJob(400)));
  EXPECT_THAT(ExplainJob(scenario, "default/j-0").causes,
              Contains(HasSubstr("the Job controller's 20 requests a second held its pods up by as much as 18.5s")));
  EXPECT_THAT(ExplainPod(scenario, "default/j-0-229", WhichAttempt::kLast).causes,
              Contains(HasSubstr("held it up by 10s")));
  EXPECT_TRUE(ExplainPod(scenario, "default/j-0-31", WhichAttempt::kLast).causes.empty());
}

// With room for all, pods lose time to the limits alone.
TEST(Throttles, LostTimeAddsUpAndNoHigherLimitSlowsARun) {
  RandomStream random(16, "throttles");
  for (int round = 0; round < 25; ++round) {
    const auto pods = static_cast<int>(20 + random.Below(200));
    const std::string input = Running(30, random.Below(2) == 0 ? BarePods(pods) : OneJob(pods));
    Settings settings{
        random.Below(2) == 0 ? "policy=gang" : "policy=kube-default",
        fmt::format("controlPlane={{qps: {}, burst: {}, controllerQps: {}, schedulerSpeed: {}}}", 5 + random.Below(100),
                    1 + random.Below(50), 5 + random.Below(100), 0.005 * static_cast<double>(1 + random.Below(20)))};
    SCOPED_TRACE(input + settings[0] + settings[1]);
    const Outcome run = RunOf(input, settings);
    double waited = 0, held = 0;
    for (const PodRow& pod : run.pods) waited += pod.bound.value();
    for (const ComponentUse& use : run.result.components) held += use.held_s;
    EXPECT_NEAR(held, waited, 1e-6);
    EXPECT_EQ(Unverified(input, settings).result.components, run.result.components);

    const ComponentUse* const binding = BindingComponent(run.result.components);
    if (binding == nullptr) continue;
    settings.push_back(fmt::format("{}={}", binding->setting, 2 * binding->value.value()));
    EXPECT_LE(RunOf(input, settings).Metric("last_bind_s"), run.Metric("last_bind_s"));
  }
}

}  // namespace
}  // namespace fakefleet

// Disruption budgets, NoExecute taints and dead nodes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "sim/explain.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet::disruptions {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const Settings kReal{"controlPlane=real"};

std::string Budget(std::string_view spec, std::string_view name = "b", std::string_view status = "") {
  return fmt::format(
      "{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {}}}, spec: {{selector: {{matchLabels: "
      "{{app: x}}}}, {}}}, status: {{{}}}}}\n---\n",
      name, spec, status);
}

std::string Servers(int replicas, int gpus, std::string_view pod_spec = "") {
  return Controller("apps/v1", "Deployment", "d", fmt::format("replicas: {}", replicas), gpus, "", pod_spec);
}

std::string BoundPod(std::string_view name, std::string_view app, int node, int gpus, std::string_view spec = "",
                     std::string_view metadata = "") {
  return fmt::format(
      "{{apiVersion: v1, kind: Pod, metadata: {{name: {}, labels: {{app: {}}}, {}}}, spec: {{nodeName: node-{}, "
      "containers: [{{name: c, image: i, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}], {}}}}}\n---\n",
      name, app, metadata, node, gpus, spec);
}

std::ptrdiff_t CountEnded(const Outcome& run, std::string_view reason) {
  return std::ranges::count(run.pods, reason, &PodRow::reason);
}

TEST(Budgets, HaveASayInVolcanoOnlyThroughItsPdbPlugin) {
  const std::string input = GpuNodes(1, "policy: volcano") + Servers(1, 8) + Urgent(8);
  const std::string both = "{plugins: [{name: priority}, {name: pdb}, {name: predicates}]}";
  const struct {
    const char* name;
    std::string tiers, budget;
    bool is_evicted;
  } cases[] = {
      {"no plugin", "{plugins: [{name: priority}, {name: predicates}]}", "minAvailable: 1", true},
      {"a veto", both, "minAvailable: 1", false},
      {"a pod to spare", both, "maxUnavailable: 1", true},
      {"an earlier tier decides", "{plugins: [{name: priority}]}, {plugins: [{name: pdb}]}", "minAvailable: 1", true},
      {"a later tier decides after all", both + ", {plugins: [{name: drf}]}", "minAvailable: 1", true},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run =
        RunOf(input + Budget(c.budget) +
              fmt::format("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: v}}, data: {{volcano-scheduler.conf: "
                          "'{{actions: \"allocate, preempt\", tiers: [{}]}}'}}}}\n",
                          c.tiers));
    EXPECT_EQ(CountEnded(run, "Preempted"), c.is_evicted ? 1 : 0);
  }
}

TEST(Budgets, DecideHowManyPodsADrainEvicts) {
  const std::string owner = "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, controller: true}]";
  const std::string bare = BoundPod("p", "x", 0, 1) + BoundPod("q", "x", 0, 1);
  const std::string orphans = BoundPod("p", "x", 0, 1, "", owner) + BoundPod("q", "x", 0, 1, "", owner);
  const std::string job = Controller("batch/v1", "Job", "j", "parallelism: 2, completions: 2", 1);
  struct Case {
    const char* name;
    std::string input;
    int evicted;
    const char* warning;
  };
  // There is no other node, so no replacement becomes Ready.
  const std::vector<Case> cases = {
      {"a minimum", Servers(4, 1) + Budget("minAvailable: 3"), 1, "needs 3 of its pods Ready and has 3"},
      {"a minimum rounds up", Servers(4, 1) + Budget("minAvailable: 26%"), 2, "needs 2"},
      {"a maximum rounds up", Servers(4, 1) + Budget("maxUnavailable: 51%"), 3, "needs 1"},
      {"all may go", Servers(4, 1) + Budget("maxUnavailable: 100%"), 4, nullptr},
      {"none may go", Servers(4, 1) + Budget("maxUnavailable: 0"), 0, "run more pods than it needs"},
      {"two budgets", Servers(4, 1) + Budget("minAvailable: 0") + Budget("minAvailable: 0", "c"), 0, "both select"},
      {"bare pods and a minimum", bare + Budget("minAvailable: 1"), 1, "needs 1"},
      {"bare pods have no replicas", bare + Budget("maxUnavailable: 2"), 0, "no controller"},
      {"nor has a Job", job + Budget("maxUnavailable: 2"), 0, "no controller"},
      {"a dump's status",
       orphans + Budget("maxUnavailable: 2", "b", "disruptionsAllowed: 1, expectedPods: 3, desiredHealthy: 1"), 1,
       "status in the dump"},
      {"an edited spec",
       orphans + Budget("maxUnavailable: 3", "b", "disruptionsAllowed: 1, expectedPods: 3, desiredHealthy: 1"), 2,
       nullptr},
      {"a status has left out a pod that is going",
       orphans + BoundPod("going", "x", 0, 1, "", "deletionTimestamp: '2025-01-01T00:00:00Z'") +
           Budget("minAvailable: 1", "b", "disruptionsAllowed: 1, expectedPods: 3"),
       1, "status in the dump"},
      {"a dry run's status", bare + Budget("minAvailable: 0", "b", "disruptionsAllowed: 0, expectedPods: 0"), 2,
       nullptr},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(GpuNodes(1, "events: [{at: 1m, node: node-0, drain: 1h}], until: 30m") + c.input);
    EXPECT_EQ(CountEnded(run, "Evicted"), c.evicted);
    if (c.warning == nullptr) {
      EXPECT_THAT(run.result.warnings, Not(Contains(HasSubstr("blocks the drain"))));
    } else {
      EXPECT_THAT(run.result.warnings, Contains(testing::AllOf(HasSubstr("for good"), HasSubstr(c.warning))));
    }
  }
}

TEST(Budgets, ADrainGoesOnWhenAReplacementRuns) {
  // The other node is busy for an hour, so the first replacement waits for it, and the second eviction for that.
  const Outcome run = RunOf(GpuNodes(2, "events: [{at: 1m, node: node-0, drain: 10m}]") +
                            PodYaml("busy", "nvidia.com/gpu: 8", "fakefleet/duration: 1h", "nodeName: node-1") +
                            Servers(2, 4) + Budget("maxUnavailable: 1"));
  std::vector<double> evictions;
  for (const PodRow& pod : run.pods) {
    if (pod.reason == "Evicted") evictions.push_back(pod.finished.value());
  }
  EXPECT_THAT(evictions, testing::ElementsAre(60, 3600));
  EXPECT_EQ(run.Metric("simulated_s"), 3600 + 600);
  EXPECT_THAT(run.result.warnings, testing::IsEmpty());
}

TEST(Budgets, SteerPreemptionButNeverForbidIt) {
  const std::string guarded = BoundPod("low", "x", 0, 8, "priority: 1");
  const std::string both = GpuNodes(2) + guarded + BoundPod("high", "other", 1, 8, "priority: 5") + Urgent(8);
  EXPECT_EQ(RunOf(both + Budget("minAvailable: 0")).Pod("urgent").node, "node-0");
  EXPECT_EQ(RunOf(both + Budget("minAvailable: 1")).Pod("urgent").node, "node-1");
  EXPECT_EQ(RunOf(GpuNodes(1) + guarded + Urgent(8) + Budget("minAvailable: 1")).Pod("low").reason, "Preempted");
  const std::string beside = BoundPod("low", "x", 0, 4, "priority: 1") + BoundPod("high", "other", 0, 4, "priority: 5");
  EXPECT_EQ(RunOf(GpuNodes(1) + beside + Urgent(4) + Budget("minAvailable: 1")).Pod("high").reason, "Preempted");
}

TEST(Budgets, AdviceNeitherMovesNorEvictsWhatTheyGuard) {
  const std::string input =
      GpuNodes(2) + BoundPod("a", "x", 0, 4) + BoundPod("b", "x", 1, 4) + PodYaml("p", "nvidia.com/gpu: 8");
  const auto explain = [&](std::string_view budget) {
    return ExplainPod(ScenarioOf(input + Budget(budget)), "default/p", WhichAttempt::kLast);
  };
  for (const char* kind : {"move-pods", "priority"}) {
    EXPECT_EQ(std::ranges::count(explain("minAvailable: 1").suggestions, kind, &Suggestion::kind), 1);
    EXPECT_EQ(std::ranges::count(explain("minAvailable: 2").suggestions, kind, &Suggestion::kind), 0);
  }
  EXPECT_THAT(explain("minAvailable: 2").causes, Contains(HasSubstr("the disruption budget default/b does not allow")));
}

TEST(NoExecute, EvictsWhenTheTolerationRunsOut) {
  const auto tolerating = [](std::string_view key, std::string_view more) {
    return fmt::format("tolerations: [{{key: {}, operator: Exists, effect: NoExecute, {}}}]", key, more);
  };
  const std::string added = "{at: 100, node: node-0, taint: 'k=v:NoExecute'}";
  struct Case {
    const char* name;
    std::string events, spec;
    std::optional<double> finished;
  };
  const std::vector<Case> cases = {
      {"not tolerated", added, "", 100},
      {"for a time", added, tolerating("k", "tolerationSeconds: 60"), 160},
      {"for less than no time", added, tolerating("k", "tolerationSeconds: -1"), 100},
      {"for ever", added, tolerating("k", ""), std::nullopt},
      {"another effect", "{at: 100, node: node-0, taint: 'k:NoSchedule'}", "", std::nullopt},
      {"by default", "{at: 100, node: node-0, taint: 'node.kubernetes.io/not-ready:NoExecute'}", "", 400},
      {"removed in time", added + ", {at: 150, node: node-0, taint: k-}", tolerating("k", "tolerationSeconds: 60"),
       std::nullopt},
      {"removed and added again",
       added + ", {at: 110, node: node-0, taint: k-}, {at: 120, pool: node, taint: ['k:NoExecute']}",
       tolerating("k", "tolerationSeconds: 60"), 180},
      {"a second taint", added + ", {at: 110, node: node-0, taint: 'other:NoExecute'}",
       tolerating("k", "tolerationSeconds: 60"), 110},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const std::string input = GpuNodes(1, "events: [" + c.events + "]") + BoundPod("p", "x", 0, 1, c.spec);
    EXPECT_EQ(RunOf(input + Budget("minAvailable: 1")).Pod("p").finished, c.finished);
  }
}

TEST(NoExecute, TakesADaemonSetsPodWithoutReplacingIt) {
  const Outcome run = RunOf(GpuNodes(2, "events: [{at: 100, node: node-0, taint: 'k:NoExecute'}]") +
                            Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 1));
  EXPECT_EQ(run.Pod("d-0").finished, 100);
  EXPECT_EQ(run.pods.size(), 2);
}

TEST(NoExecute, APodThatKeepsComingBackDoesNotStopTheClock) {
  const std::string input = GpuNodes(1, R"(until: 1m, events: [{at: 0, node: node-0, taint: 'k:NoExecute'}],
      workloads: [{name: w, count: 1, template: {apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i}],
        tolerations: [{key: k, effect: NoExecute, tolerationSeconds: 0}]}}}])");
  EXPECT_EQ(CountEnded(RunOf(input), "DeletionByTaintManager"), 60);
}

TEST(DeadNode, ItsPodsFailWhenItReturnsOrTheirTolerationRunsOut) {
  const std::string unreachable = "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, ";
  struct Case {
    std::string length, spec;
    double finished;
  };
  const std::vector<Case> cases = {
      {"20s", "", 120},
      {"200s", "", 300},
      {"1h", "", 450},
      {"true", "", 450},
      {"1h", unreachable + "effect: NoExecute, tolerationSeconds: 10}]", 160},
      {"1h", unreachable + "}]", 3700},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.length + c.spec);
    const std::string input = GpuNodes(1, "events: [{at: 100, node: node-0, fail: " + c.length + "}]") +
                              PodYaml("p", "nvidia.com/gpu: 8", "fakefleet/duration: 110s", c.spec);
    const Outcome run = RunOf(input, kReal);
    EXPECT_EQ(run.Pod("p").finished, c.finished);
    EXPECT_EQ(run.Pod("p").reason, "NodeFailed");
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_lost"), 8 * 100.0 / 3600);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_held"), 8 * (c.finished - 100) / 3600);
    EXPECT_EQ(RunOf(input).Pod("p").finished, 100);
  }
}

TEST(DeadNode, TakesPodsUntilItIsNoticed) {
  const Outcome run = RunOf(GpuNodes(1, "events: [{at: 100, node: node-0, fail: true}]") +
                                PodYaml("early", "nvidia.com/gpu: 1", "fakefleet/submit-at: 149s") +
                                PodYaml("late", "nvidia.com/gpu: 1", "fakefleet/submit-at: 150s"),
                            kReal);
  EXPECT_EQ(run.Pod("early").bound, 149);
  EXPECT_EQ(run.Pod("early").finished, 450);
  EXPECT_EQ(run.Pod("late").bound, std::nullopt);
  EXPECT_EQ(run.Metric("gpu_hours_useful"), 0);
}

TEST(DeadNode, KeepsAPodThatToleratesEverythingForGood) {
  const Outcome run = RunOf(
      GpuNodes(2, "events: [{at: 100, pool: node, fail: true}]") + Servers(1, 8, "tolerations: [{operator: Exists}]"),
      kReal);
  EXPECT_EQ(run.pods.size(), 1);
  EXPECT_THAT(run.result.warnings, Contains(HasSubstr("blocks job default/d for good")));
}

// Under --verify, so the bookings, the ledger and every index are checked at each step too.
TEST(Disruptions, MixWithGangsPreemptionAndFaults) {
  constexpr std::array kPolicies{"kube-default", "kube-default", "gang", "coscheduling",
                                 "backfill",     "volcano",      "kueue"};
  std::ptrdiff_t drained = 0, tainted = 0, preempted = 0;
  for (unsigned seed = 0; seed < 28; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&random](unsigned limit) { return random() % limit; };
    const bool has_spare = seed % 3 != 0;
    std::string events;
    for (int i = 0; i < 8; ++i) {
      constexpr std::array kActions{"fail: 30s", "fail: 3m",  "fail: 20m",
                                    "drain: 5m", "drain: 1m", "taint: 'k:NoExecute'"};
      const auto at = below(3000), node = below(4);
      events += fmt::format("{{at: {}, node: node-{}, {}}}, ", at, node, kActions.at(below(kActions.size())));
    }
    // Wherever the four servers come to rest, they leave two whole nodes for the largest jobs.
    const std::string input = GpuNodes(6, fmt::format(R"(seed: {}, policy: {}, faults: {{gpuMtbf: 40h, repair: 10m}},
            events: [{}{{at: 1h, pool: node, taint: k-}}], workloads: [
            {{name: low, gpus: {{1: 2, 4: 1, 16: 1}}, count: 15, arrival: {{every: 3m}}, duration: 15m, checkpoint: 2m}},
            {{name: high, gpus: 8, priority: 9, count: 8, arrival: {{every: 6m}}, duration: 5m, checkpoint: 1m}}])",
                                                      seed, kPolicies.at(seed % kPolicies.size()), events)) +
                              Servers(4, 1, "tolerations: [{key: k, effect: NoExecute, tolerationSeconds: 90}]") +
                              Budget(has_spare ? "minAvailable: 3" : "maxUnavailable: 0");
    SCOPED_TRACE(input);
    const Outcome run = RunOf(input, seed % 4 == 0 ? Settings{} : kReal);
    // A blocked drain keeps its node cordoned, which may leave the largest jobs no room.
    const bool stalls = testing::Value(run.result.warnings, Contains(HasSubstr("blocks the drain")));
    EXPECT_TRUE(stalls || run.Metric("jobs_completed") == 15 + 8);
    double accounted = 0;
    for (const char* account :
         {"useful", "slowdown", "lost", "held", "down", "policy", "stranded", "fragmented", "no_demand"}) {
      accounted += run.Metric(fmt::format("gpu_hours_{}", account));
    }
    EXPECT_NEAR(accounted, run.Metric("gpu_hours_total"), 1e-6);
    // A pod that never started has no devices, and no budget guards it.
    const auto servers_drained = std::ranges::count_if(
        run.pods, [](const PodRow& pod) { return pod.reason == "Evicted" && pod.job == "d" && !pod.devices.empty(); });
    EXPECT_TRUE(has_spare || servers_drained == 0);
    drained += servers_drained;
    tainted += CountEnded(run, "DeletionByTaintManager");
    preempted += CountEnded(run, "Preempted");
  }
  EXPECT_GT(std::min({drained, tainted, preempted}), 5);
}

}  // namespace
}  // namespace fakefleet::disruptions

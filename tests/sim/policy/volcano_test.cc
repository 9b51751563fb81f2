#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "sim/policy/disciplines/volcano/queues.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pointwise;

constexpr double kHour = 3600;
constexpr std::string_view kTiers =
    "[{plugins: [{name: priority}, {name: gang, enablePreemptable: false, enableReclaimable: false}, "
    "{name: conformance}]}, {plugins: [{name: drf}, {name: predicates}, {name: proportion}]}]";

std::string Queue(std::string_view name, std::string_view spec = "", std::string_view status = "") {
  return fmt::format(
      "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {{name: {}}}\nspec: {{{}}}\n"
      "status: {{{}}}\n---\n",
      name, spec, status);
}

std::string Conf(std::string_view actions, std::string_view tiers = kTiers) {
  return fmt::format(
      "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: volcano-scheduler-configmap}}\n"
      "data:\n  volcano-scheduler.conf: |\n    actions: \"{}\"\n    tiers: {}\n---\n",
      actions, tiers);
}

// An hour's work.
std::string Task(std::string_view name, int gpus, std::string_view queue = "default", std::string_view at = "0s",
                 int priority = 0) {
  return PodYaml(
      name, fmt::format("nvidia.com/gpu: {}", gpus),
      fmt::format("scheduling.volcano.sh/queue-name: {}, fakefleet/submit-at: {}, fakefleet/duration: 1h", queue, at),
      fmt::format("priority: {}", priority));
}

std::string Tasks(std::string_view queue, int count, int gpus = 1, std::string_view at = "0s") {
  std::string yaml;
  for (int i = 0; i < count; ++i) yaml += Task(fmt::format("{}-{}", queue, i), gpus, queue, at);
  return yaml;
}

// Pods of 1 GPU, of which `minimum` must start together.
std::string Elastic(const std::string& name, int pods, int minimum) {
  std::string yaml = fmt::format(
      "apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata: {{name: {}}}\n"
      "spec: {{minMember: {}}}\n---\n",
      name, minimum);
  for (int i = 0; i < pods; ++i) {
    yaml += PodYaml(fmt::format("{}-{}", name, i), "nvidia.com/gpu: 1",
                    "fakefleet/duration: 1h, scheduling.k8s.io/group-name: " + name);
  }
  return yaml;
}

Outcome Under(std::string_view policy, const std::string& yaml, Settings settings = {}) {
  settings.push_back(fmt::format("policy={}", policy));
  return RunOf(yaml, settings);
}

using Counts = std::map<std::string, int>;

// The pods that are running at the end, by the first letter of their names.
Counts Running(const Outcome& outcome) {
  Counts counts;
  for (const PodRow& pod : outcome.pods) {
    if (pod.phase == PodPhase::kRunning) ++counts[pod.name.substr(0, 1)];
  }
  return counts;
}

struct RuleCase {
  std::string rule, yaml;
  Counts running;  // After half an hour.
};

std::vector<RuleCase> RuleCases() {
  const std::string one = GpuNodes(1);
  const std::string two_queues = one + Queue("a") + Queue("b");
  const std::string late_b = Tasks("a", 8) + Tasks("b", 8, 1, "10m");
  const auto quotas = [](std::string_view a, std::string_view b) {
    return GpuNodes(1, fmt::format("queues: [{{name: a, cohort: c, {}}}, {{name: b, cohort: c, {}}}]", a, b));
  };
  return {
      {"100 GPUs, weights 1:1:2, requests 10, 80 and 80",
       ScenarioYaml("controlPlane: ideal, pools: [{name: node, count: 25, resources: {nvidia.com/gpu: 4}}]") +
           Queue("a") + Queue("b") + Queue("c", "weight: 2") + Tasks("a", 10) + Tasks("b", 80) + Tasks("c", 80),
       {{"a", 10}, {"b", 30}, {"c", 60}}},
      {"capability", one + Queue("a", "capability: {nvidia.com/gpu: 3}") + Tasks("a", 8), {{"a", 3}}},
      {"an idle queue's guarantee is kept",
       one + Queue("a") + Queue("b", "guarantee: {resource: {nvidia.com/gpu: 3}}") + Tasks("a", 8),
       {{"a", 5}}},
      {"an enqueued job keeps its part of the capability",
       GpuNodes(2) + Queue("a", "capability: {nvidia.com/gpu: 6}") + Task("x-0", 5) + Task("x-1", 5) +
           Task("a-0", 5, "a", "1m") + Task("a-1", 2, "a", "2m"),
       {{"x", 2}}},
      {"queue priority",
       one + Queue("a") + Queue("b", "priority: 1") + Task("x", 6) + Tasks("a", 2, 1, "1m") + Tasks("b", 2, 1, "1m"),
       {{"x", 1}, {"b", 2}}},
      {"the queue with the lower share goes first",
       two_queues + Task("x", 6) + Tasks("a", 2, 1, "1m") + Tasks("b", 2, 1, "1m"),
       {{"x", 1}, {"a", 1}, {"b", 1}}},
      {"drf", one + Elastic("a", 8, 1) + Elastic("b", 8, 1), {{"a", 4}, {"b", 4}}},
      {"a gang below its minimum goes first", one + Elastic("a", 8, 1) + Elastic("b", 6, 6), {{"a", 2}, {"b", 6}}},
      {"reclaim", two_queues + Conf("allocate, reclaim") + late_b, {{"a", 4}, {"b", 4}}},
      {"preempt takes the lowest priority, and no more than it needs",
       one + Conf("allocate, preempt") + Task("a", 1, "default", "0s", 1) + Task("b", 4, "default", "0s", 2) +
           Task("c", 3, "default", "0s", 3) + Task("d", 4, "default", "10m", 9),
       {{"a", 1}, {"c", 1}, {"d", 1}}},
      {"gang lets only pods above the minimum go",
       one + Conf("allocate, preempt", "[{plugins: [{name: priority}, {name: gang}]}]") + Elastic("a", 8, 6) +
           Task("b", 2, "default", "10m", 9) + Task("c", 1, "default", "11m", 9),
       {{"a", 6}, {"b", 1}}},
      {"quotas are weights", quotas("quota: 2", "quota: 6") + Tasks("a", 8) + Tasks("b", 8), {{"a", 2}, {"b", 6}}},
      {"borrowingLimit", quotas("quota: 2, borrowingLimit: 1", "quota: 6") + Tasks("a", 8), {{"a", 3}}},
      {"lendingLimit", quotas("quota: 2", "quota: 6, lendingLimit: 2") + Tasks("a", 8), {{"a", 4}}},
      {"a quota is reclaimed",
       quotas("quota: 2", "quota: 6, preemption: {reclaimWithinCohort: Any}") + late_b,
       {{"a", 2}, {"b", 6}}},
  };
}

TEST(Volcano, FollowsRulesThatPlainGangDoesNot) {
  for (const auto& [rule, yaml, running] : RuleCases()) {
    SCOPED_TRACE(rule);
    EXPECT_EQ(Running(Under("volcano", yaml, {"until=30m"})), running);
    EXPECT_NE(Running(Under("gang", yaml, {"until=30m"})), running);
  }
}

TEST(Volcano, LeavesAloneWhatItMust) {
  const std::string late_b = Queue("b") + Tasks("a", 8) + Tasks("b", 8, 1, "10m");
  const std::vector<RuleCase> cases{
      {"the stock actions evict nobody", Queue("a") + late_b, {{"a", 8}}},
      {"reclaimable: false", Conf("allocate, reclaim") + Queue("a", "reclaimable: false") + late_b, {{"a", 8}}},
      {"equal priority", Conf("allocate, preempt") + Task("a", 8) + Task("b", 8, "default", "1m"), {{"a", 1}}},
      {"without queues one owns the cluster", Tasks("a", 8), {{"a", 8}}},
      {"a job that never fits wins no share", Queue("a") + Queue("b") + Task("b", 9, "b") + Tasks("a", 8), {{"a", 8}}},
      {"higher priority goes first", Task("a", 8) + Task("b", 8, "default", "0s", 1), {{"b", 1}}},
  };
  for (const auto& [rule, yaml, running] : cases) {
    EXPECT_EQ(Running(Under("volcano", GpuNodes(1) + yaml, {"until=30m"})), running) << rule;
  }
}

TEST(Volcano, SaysWhyAJobWaits) {
  const std::vector<std::array<std::string, 3>> cases{
      {Queue("other"), "QueueNotFound", "there is no queue \"a\""},
      {Queue("a", "", "state: Closed"), "QueueClosed", "the queue \"a\" is closed"},
      {Queue("a", "capability: {nvidia.com/gpu: 4}"), "QueueCapability", "is capped at 4"},
      {Queue("a") + Queue("b") + Task("rival", 6, "b"), "QueueOverShare",
       "needs 6 nvidia.com/gpu; the queue \"a\" holds 0 and deserves 4"},
  };
  for (const auto& [yaml, reason, message] : cases) {
    const Outcome outcome = Under("volcano", GpuNodes(1) + yaml + Task("job", 6, "a"));
    EXPECT_EQ(outcome.Pod("job").reason, reason);
    EXPECT_THAT(outcome.Pod("job").message, HasSubstr(message));
    EXPECT_THAT(outcome.result.warnings, Contains(HasSubstr("1 job waits in the queue \"a\"")));
  }
}

TEST(Volcano, AnotherPolicySaysThatItIgnoresTheQueues) {
  const std::string yaml = GpuNodes(1) + Queue("a", "capability: {nvidia.com/gpu: 3}") + Tasks("a", 8);
  const auto warns = Contains(HasSubstr("ignores Volcano's Queues"));
  for (const char* policy : {"kube-default", "gang+binpack", "kueue"}) {
    EXPECT_THAT(Under(policy, yaml).result.warnings, warns) << policy;
  }
  EXPECT_THAT(Under("volcano+binpack", yaml).result.warnings, Not(warns));
  EXPECT_THAT(Under("gang", GpuNodes(1) + Conf("allocate") + Task("a", 1)).result.warnings, Not(warns));
}

TEST(Volcano, WaitsForItsCycleOnlyUnderTheRealControlPlane) {
  const std::string yaml = GpuNodes(1) + Task("job", 1, "default", "1500ms");
  EXPECT_EQ(Under("volcano", yaml).Pod("job").bound, 1.5);
  EXPECT_NEAR(Under("volcano", yaml, {"controlPlane=real"}).Pod("job").bound.value_or(0), 2, 0.1);
  EXPECT_LT(Under("gang", yaml, {"controlPlane=real"}).Pod("job").bound.value_or(kHour), 1.9);
}

TEST(Volcano, AddsBinpackToNodeOrder) {
  const auto with = [](std::string_view arguments) {
    return Conf("allocate",
                fmt::format("[{{plugins: [{{name: nodeorder}}, {{name: binpack, arguments: {{{}}}}}]}}]", arguments));
  };
  const std::vector<std::pair<std::string, bool>> cases{
      {"", false},  // A GPU counts for nothing, and leastrequested spreads.
      {with("binpack.weight: 10"), false},
      {with("binpack.resources: nvidia.com/gpu"), true},
      {Conf("allocate", "[{plugins: [{name: binpack, arguments: {binpack.resources: nvidia.com/gpu}}]}]"), true},
  };
  for (const auto& [conf, packs] : cases) {
    const std::string first = PodYaml("a", "nvidia.com/gpu: 4, cpu: 8", "", "nodeName: node-1");
    const Outcome outcome = Under("volcano", GpuNodes(2) + conf + first + Task("b", 1));
    EXPECT_EQ(outcome.Pod("b").node == "node-1", packs) << conf;
  }
}

TEST(Volcano, KeepsADaemonSetsPodsOnTheirOwnNodesWhenPackingGpus) {
  const std::string conf = Conf("allocate",
                                "[{plugins: [{name: nodeorder}, {name: binpack, arguments: {binpack.weight: 10, "
                                "binpack.cpu: 0, binpack.memory: 0, binpack.resources: nvidia.com/gpu}}]}]");
  const Outcome outcome =
      Under("volcano", GpuNodes(3) + conf + Controller("apps/v1", "DaemonSet", "agent", "minReadySeconds: 0", 1));
  for (const std::string number : {"0", "1", "2"}) EXPECT_EQ(outcome.Pod("agent-" + number).node, "node-" + number);
}

TEST(Volcano, RefusesBadInput) {
  for (const std::string& yaml :
       {Queue("a", "weight: 0"), Queue("a") + Queue("a"), Conf("enqueue"), Conf("allocate", "[{plugins: [{}]}]"),
        Queue("a", "capability: {cpu: 1}, guarantee: {resource: {cpu: 2}}"),
        Conf("allocate", "[{plugins: [{name: binpack, arguments: {binpack.weight: -1}}]}]")}) {
    EXPECT_ANY_THROW(ScenarioOf(GpuNodes(1) + yaml)) << yaml;
  }
}

std::vector<double> Deserved(double total, std::vector<QueueClaim> claims) {
  std::vector<double> deserved(claims.size());
  for (std::size_t i = 0; i < claims.size(); ++i) claims[i].deserved = &deserved[i];
  DivideByWeight(total, claims);
  return deserved;
}

TEST(Deserved, IsRaisedToTheGuarantee) {
  EXPECT_THAT(Deserved(100, {{1, 100, 40, 10}, {1, 60, 0, 100}}), Pointwise(DoubleNear(1e-6), {40.0, 60.0}));
}

TEST(Deserved, HandsOutAllThatIsAskedForAndNoMore) {
  std::mt19937 random(1);
  const auto draw = [&](unsigned most) { return static_cast<double>(1 + random() % most); };
  for (int round = 0; round < 100; ++round) {
    std::vector<QueueClaim> claims(1 + random() % 20);
    for (QueueClaim& claim : claims) claim = {.weight = draw(5), .cap = draw(50), .request = draw(50)};
    const std::vector<double> deserved = Deserved(100, claims);
    double asked = 0;
    double given = 0;
    for (std::size_t i = 0; i < claims.size(); ++i) {
      EXPECT_LE(deserved[i], std::min(claims[i].cap, claims[i].request));
      asked += std::min(claims[i].cap, claims[i].request);
      given += deserved[i];
    }
    EXPECT_NEAR(given, std::min(asked, 100.0), 1e-6);
  }
}

}  // namespace
}  // namespace fakefleet

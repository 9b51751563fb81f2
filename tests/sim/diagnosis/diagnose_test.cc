#include "sim/diagnose.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

std::string Node(std::string_view name, std::string_view spec = "", std::string_view status = "", int healthy = 8) {
  return fmt::format(
      "{{apiVersion: v1, kind: Node, metadata: {{name: {0}, labels: {{kubernetes.io/hostname: {0}}}}}, spec: {{{1}}}, "
      "status: {{capacity: {{cpu: 16, pods: 110, nvidia.com/gpu: 8}}, "
      "allocatable: {{cpu: 16, pods: 110, nvidia.com/gpu: {3}}}, {2}}}}}\n---\n",
      name, spec, status, healthy);
}

std::string Dumped(std::string_view name, std::string_view limits, std::string_view spec, std::string_view status,
                   std::string_view metadata = "") {
  return fmt::format(
      "{{apiVersion: v1, kind: Pod, metadata: {{name: {0}, uid: {0}, {4}}}, "
      "spec: {{containers: [{{name: c, image: x, resources: {{limits: {{{1}}}}}}}], {2}}}, status: {{{3}}}}}\n---\n",
      name, limits, spec, status, metadata);
}

std::string Gpus(int count) { return fmt::format("nvidia.com/gpu: {}", count); }

std::string Running(std::string_view name, std::string_view node, std::string_view limits) {
  return Dumped(name, limits, fmt::format("nodeName: {}", node), "phase: Running");
}

std::string Waiting(std::string_view limits, std::string_view spec = "", std::string_view said = "") {
  const std::string condition = fmt::format(
      R"(, conditions: [{{type: PodScheduled, status: "False", reason: Unschedulable, message: "{}"}}])", said);
  return Dumped("p", limits, spec, "phase: Pending" + (said.empty() ? "" : condition));
}

ClusterDiagnosis DiagnosisOf(std::string_view yaml, const Settings& settings = {}) {
  return Diagnose(ScenarioOf(yaml, settings), {}, {.verify = true});
}

// Working, held, down, policy, stranded, fragmented, no demand.
std::vector<double> CardsByAccount(const ClusterDiagnosis& diagnosis) {
  std::vector<double> cards;
  cards.reserve(diagnosis.accounts.size());
  for (const GpuAccount& account : diagnosis.accounts) cards.push_back(Cards(account.gpus));
  return cards;
}

constexpr const char* kQueuedJob = R"(
{apiVersion: batch/v1, kind: Job, metadata: {name: j, uid: j, labels: {kueue.x-k8s.io/queue-name: q}}, spec: {
  suspend: true, template: {spec: {restartPolicy: Never,
    containers: [{name: c, image: x, resources: {limits: {nvidia.com/gpu: 1}}}]}}}})";
constexpr std::string_view kCrashing =
    "phase: Running, containerStatuses: [{name: c, state: {waiting: {reason: CrashLoopBackOff}}}]";
constexpr std::string_view kNotReady = R"(conditions: [{type: Ready, status: Unknown}])";
constexpr std::string_view kUnreachable = "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]";
constexpr std::string_view kDedicated = "taints: [{key: team, value: a, effect: NoSchedule}]";

TEST(Diagnose, NamesTheCauseThatBindsAndItsFix) {
  struct Case {
    const char* name;
    std::string yaml;
    const char *kind, *fix;
  };
  const std::string full = Node("a") + Running("x", "a", Gpus(8));
  const std::vector<Case> cases = {
      {"full", full + Waiting(Gpus(1)), "full", "add nodes"},
      {"scattered", Node("a") + Node("b") + Running("x", "a", Gpus(4)) + Running("w", "b", Gpus(4)) + Waiting(Gpus(8)),
       "fragmented", "ask for 4"},
      {"no cpu beside the GPUs", Node("a") + Running("x", "a", "cpu: 14") + Waiting("cpu: 4, " + Gpus(1)), "stranded",
       "ask for 2 cpu"},
      {"no NIC beside the GPUs", Node("a") + Waiting("example.com/nic: 1, " + Gpus(1)), "not-offered", "add nodes"},
      {"larger than any node", Node("a") + Waiting(Gpus(16)), "too-large", "ask for 8"},
      {"a misspelt resource", Node("a") + Waiting("nvidia.com/gpus: 1"), "not-offered", "ask for nvidia.com/gpu"},
      {"a taint, though most nodes lack GPUs",
       Node("a", kDedicated) + Node("b", "", "", 0) + Node("c", "", "", 0) + Waiting(Gpus(1)), "taint", "tolerate"},
      {"its own nodes are full, whatever others do", full + Node("b", kDedicated) + Waiting(Gpus(1)), "full",
       "tolerate"},
      {"a cordon", Node("a", "unschedulable: true") + Waiting(Gpus(1)), "cordoned", "uncordon a"},
      {"a dead node", Node("a", kUnreachable, kNotReady) + Waiting(Gpus(1)), "node-down", "mend a"},
      {"a selector", Node("a") + Waiting(Gpus(1), "nodeSelector: {pool: big}"), "selector", "drop pool=big"},
      {"a gate", Node("a") + Waiting(Gpus(1), "schedulingGates: [{name: example.com/wait}]"), "gated", "controller"},
      {"Kueue's gate", Node("a") + Waiting(Gpus(1), "schedulingGates: [{name: kueue.x-k8s.io/admission}]"), "queue",
       "Workload"},
      {"a sick card", Node("a", "", "", 7) + Waiting(Gpus(8)), "too-large", "repair the GPUs that a"},
      {"a job that Kueue keeps suspended",
       Node("a", "", "conditions: [{type: Ready, lastHeartbeatTime: '2025-03-01T12:00:00Z'}]") + kQueuedJob, "queue",
       "Workload"},
      {"no nodes", Waiting(Gpus(1)), "no-nodes", "nodes"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const ClusterDiagnosis diagnosis = DiagnosisOf(c.yaml);
    ASSERT_EQ(diagnosis.groups.size(), 1U);
    EXPECT_EQ(diagnosis.groups[0].kind, c.kind);
    EXPECT_THAT(diagnosis.groups[0].fixes, Contains(Field(&Suggestion::change, HasSubstr(c.fix))));
    EXPECT_THAT(diagnosis.groups[0].fixes, testing::Each(Field(&Suggestion::is_proved, false)));
    EXPECT_TRUE(diagnosis.pending.at(0).agrees);
  }
}

TEST(Diagnose, LetsTheClustersWordStand) {
  struct Case {
    const char* name;
    std::string yaml;
    bool agrees, is_disputed;
    const char* cause;
  };
  const std::string full = Node("a") + Running("x", "a", Gpus(8));
  const std::string_view no_gpus = "0/1 nodes are available: 1 Insufficient nvidia.com/gpu. preemption: not helpful.";
  const std::string_view no_claim = "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.";
  const std::vector<Case> cases = {
      {"the same story", full + Waiting(Gpus(1), "", no_gpus), true, false, "are full"},
      {"an older version's words",
       Node("a", kDedicated) +
           Waiting(Gpus(1), "", "0/1 nodes are available: 1 node(s) had untolerated taint {team: a}."),
       true, false, "team=a"},
      {"the model has room", Node("a") + Waiting(Gpus(1), "", no_gpus), false, true, "Insufficient nvidia.com/gpu"},
      {"the model would preempt", full + Waiting(Gpus(1), "priority: 9", no_gpus), false, true, "Insufficient"},
      {"another reason", full + Waiting(Gpus(1), "", no_claim), true, true, "unbound immediate"},
      {"not tried yet", Node("a") + Waiting(Gpus(1)), false, true, "no scheduler has given a reason"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const ClusterDiagnosis diagnosis = DiagnosisOf(c.yaml);
    ASSERT_EQ(diagnosis.pending.size(), 1U);
    EXPECT_EQ(diagnosis.pending[0].agrees, c.agrees);
    EXPECT_EQ(diagnosis.pending[0].is_disputed, c.is_disputed);
    EXPECT_THAT(diagnosis.groups.at(0).cause, HasSubstr(c.cause));
  }
}

TEST(Diagnose, PutsEveryGpuInOneAccount) {
  const std::string pulling = Dumped("pull", Gpus(2), "nodeName: a", R"(phase: Pending,
      containerStatuses: [{name: c, state: {waiting: {reason: ImagePullBackOff}}}])");
  const ClusterDiagnosis diagnosis =
      DiagnosisOf(Node("a") + Running("x", "a", Gpus(3)) + pulling +               // 3 free
                  Node("b", "", kNotReady) + Running("w", "b", Gpus(8)) +          // Down, though held
                  Node("c", "unschedulable: true") + Running("z", "c", Gpus(1)) +  // 7 down
                  Node("d", "", "", 6) + Waiting(Gpus(7)));                        // 2 down, 6 free
  EXPECT_THAT(CardsByAccount(diagnosis), ElementsAre(4, 2, 17, 0, 0, 7, 2));
  EXPECT_THAT(diagnosis.accounts[1].parts.at(0).pods, ElementsAre("default/pull"));
  EXPECT_THAT(diagnosis.accounts[2].parts.at(0).nodes, ElementsAre("b"));
}

TEST(Diagnose, BlamesAnIdleHolderOnlyForThePodsThatItsRoomWouldStart) {
  std::string yaml = Node("a") + Running("x", "a", Gpus(5)) + Dumped("idle", Gpus(3), "nodeName: a", kCrashing);
  for (int i = 0; i < 10; ++i) yaml += Dumped(fmt::format("p{}", i), Gpus(1), "", "phase: Pending");
  const ClusterDiagnosis diagnosis = DiagnosisOf(yaml);
  ASSERT_EQ(diagnosis.groups.size(), 2U);
  EXPECT_EQ(std::tuple(diagnosis.groups[0].kind, diagnosis.groups[0].pods), std::tuple("full", 7U));
  EXPECT_EQ(std::tuple(diagnosis.groups[1].kind, diagnosis.groups[1].pods), std::tuple("idle-holder", 3U));
  EXPECT_THAT(diagnosis.accounts[1].parts.at(0).fix.value().change, HasSubstr("kubectl logs -n default idle"));
}

TEST(Diagnose, SaysWhatElseIsInTheWay) {
  struct Case {
    std::string yaml;
    const char *detail, *first_fix;
  };
  const std::vector<Case> cases = {
      {Node("a") + Node("b") + Running("x", "a", Gpus(4)) + Running("w", "b", Gpus(4)) + Waiting(Gpus(8)) +
           "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 2, "
           "selector: {}}}",
       "the disruption budget default/b does not allow it", "ask for 4"},
      {Node("a") + Dumped("idle", Gpus(2), "nodeName: a", kCrashing) + PodYaml("new", Gpus(1)) +
           "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 2}}}",
       "held by default/idle, which does no work", "withdraw it"},
      {ScenarioYaml("policy: kueue, pools: [{name: node, count: 1, preset: dgx-h100}], queues: [{name: a, quota: 8}], "
                    "workloads: [{name: job, queue: a, gpus: 8, count: 2, duration: 1h}]"),
       "no room for its job either", "make room"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.detail);
    const CauseGroup group = DiagnosisOf(c.yaml).groups.at(0);
    EXPECT_THAT(group.details, Contains(HasSubstr(c.detail)));
    EXPECT_THAT(group.fixes.at(0).change, HasSubstr(c.first_fix));
  }
}

TEST(Diagnose, GivesWrittenInputItsFirstTurnAndShowsTheQueues) {
  for (const char* policy : {"kueue", "volcano"}) {
    SCOPED_TRACE(policy);
    const ClusterDiagnosis diagnosis = DiagnosisOf(ScenarioYaml(fmt::format(R"(policy: {},
        pools: [{{name: node, count: 2, preset: dgx-h100}}], queues: [{{name: a, quota: 8}}],
        workloads: [{{name: job, queue: a, gpus: 4, count: 3, duration: 1h}}])",
                                                                            policy)));
    EXPECT_THAT(CardsByAccount(diagnosis), ElementsAre(8, 0, 0, 4, 0, 0, 4));
    EXPECT_EQ(diagnosis.groups.at(0).kind, "queue");
    EXPECT_THAT(diagnosis.groups[0].details, testing::Each(testing::Not(HasSubstr("no room"))));
    const QueueStanding& queue = diagnosis.queues.at(0);
    EXPECT_EQ(std::tuple(queue.use.name, queue.use.used, queue.use.quota, queue.pods_waiting),
              std::tuple("a", 8, 8, 1U));
  }
}

TEST(Diagnose, CountsThePodsThatAQuotaRefuses) {
  const ClusterDiagnosis diagnosis = DiagnosisOf(Node("a") + R"(
{apiVersion: v1, kind: ResourceQuota, metadata: {name: gpus}, spec: {hard: {requests.nvidia.com/gpu: 2}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {parallelism: 5, completions: 5, template: {spec: {
  restartPolicy: Never, containers: [{name: c, image: x, resources: {limits: {nvidia.com/gpu: 1}}}]}}}})");
  EXPECT_TRUE(diagnosis.pending.empty());
  EXPECT_EQ(diagnosis.groups.at(0).pods, 3U);
  EXPECT_THAT(diagnosis.groups[0].fixes.at(0).change, HasSubstr("from 2 to 5"));
  EXPECT_THAT(diagnosis.refused.at(0).message, HasSubstr("exceeded quota: gpus"));
  EXPECT_EQ(diagnosis.queues.at(0).use.used, 2);
}

TEST(Diagnose, PlacesAndEvictsNothingOfADumpUnderAnyPolicy) {
  const std::string yaml = Node("a") + Node("b") + Running("x", "a", Gpus(8)) + Waiting(Gpus(8), "priority: 9");
  for (const std::string policy : {"kube-default", "gang", "fifo", "backfill", "coscheduling", "volcano", "kueue"}) {
    SCOPED_TRACE(policy);
    const ClusterDiagnosis diagnosis = DiagnosisOf(yaml, {"policy=" + policy});
    EXPECT_THAT(CardsByAccount(diagnosis), ElementsAre(8, 0, 0, 8, 0, 0, 0));
    EXPECT_FALSE(diagnosis.pending.at(0).agrees);
  }
}

// With gangs, queues, preemption and faults, at any instant: the accounts add up, and the pods are the run's.
TEST(Diagnose, AgreesWithARunThatEndsThen) {
  const std::vector<std::string> policies{"kube-default", "gang", "kueue", "volcano", "coscheduling", "backfill"};
  for (std::uint64_t seed = 1; seed <= 18; ++seed) {
    SCOPED_TRACE(seed);
    const Scenario scenario =
        ScenarioOf(ScenarioYaml(fmt::format(R"(seed: {0}, policy: {1}, until: {2}m,
        pools: [{{name: node, count: 5, preset: dgx-h100}}],
        queues: [{{name: a, quota: 24, cohort: all}}, {{name: b, quota: 16, cohort: all}}],
        events: [{{at: 1h, node: node-1, fail: 40m}}],
        workloads: [
          {{name: small, queue: a, gpus: {{1: 3, 2: 2, 4: 1}}, arrival: {{poisson: 30/h}}, duration: 30m}},
          {{name: large, queue: b, priority: 1, gpus: {{8: 1, 16: 1}}, arrival: {{poisson: 4/h}}, duration: 30m}}])",
                                            seed, policies[seed % policies.size()], 30 + (7 * seed))));
    const ClusterDiagnosis diagnosis = Diagnose(scenario, SimTime{*scenario.until}, {.verify = true});
    const Outcome run = RunOf(scenario);
    EXPECT_EQ(static_cast<double>(diagnosis.pending.size()), run.Metric("pods_pending"));
    GpuShare total;
    for (const GpuAccount& account : diagnosis.accounts) {
      GpuShare in_parts;
      for (const GpuPart& part : account.parts) in_parts += part.gpus;
      EXPECT_EQ(in_parts, account.gpus);
      total += account.gpus;
    }
    EXPECT_EQ(Cards(total), 40);
    EXPECT_LE(Cards(diagnosis.accounts.front().gpus), (40 * run.Metric("gpu_allocation_final")) + 1e-9);
  }
}

}  // namespace
}  // namespace fakefleet

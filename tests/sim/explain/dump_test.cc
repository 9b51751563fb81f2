#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "sim/diagnose.h"
#include "sim/explain.h"
#include "tests/sim/harness.h"

namespace fakefleet::dumps {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// Its heartbeat makes noon the time of the dump.
std::string Node(std::string_view name, std::string_view spec = "") {
  return fmt::format(
      "{{apiVersion: v1, kind: Node, metadata: {{name: {}}}, spec: {{{}}}, status: {{allocatable: {{pods: 99, "
      "nvidia.com/gpu: 8}}, conditions: [{{type: Ready, lastHeartbeatTime: '2025-03-01T12:00:00Z'}}]}}}}\n---\n",
      name, spec);
}

struct Dumped {
  std::string name = "p", node;
  int gpus = 8;
  std::string metadata, spec;  // Each entry ends in a comma.
  std::string status = "phase: Running, startTime: '2025-03-01T08:00:00Z'";
};

std::string Pod(const Dumped& pod) {
  return fmt::format(
      "{{apiVersion: v1, kind: Pod, metadata: {{{} name: {}, uid: u}}, spec: {{{} nodeName: '{}', containers: [{{name: "
      "c, image: i, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}]}}, status: {{{}}}}}\n---\n",
      pod.metadata, pod.name, pod.spec, pod.node, pod.gpus, pod.status);
}

std::string Refused(std::string_view message = "0/1 nodes are available: 1 Insufficient nvidia.com/gpu.") {
  return fmt::format(
      "phase: Pending, conditions: [{{type: PodScheduled, status: 'False', reason: Unschedulable, message: '{}'}}]",
      message);
}

std::string Waits(std::string_view reason, std::string_view since = "11:59", std::string_view phase = "Pending",
                  std::string_view message = "") {
  return fmt::format(
      "phase: {}, startTime: '2025-03-01T{}:00Z', containerStatuses: [{{name: c, state: {{waiting: {{reason: {}, "
      "message: '{}'}}}}}}]",
      phase, since, reason, message);
}

std::string DeletedAt(std::string_view time, int grace = 30) {
  return fmt::format("deletionTimestamp: '2025-03-01T{}Z', deletionGracePeriodSeconds: {},", time, grace);
}

std::string OfRevision(std::string_view hash) {
  return fmt::format(
      "labels: {{pod-template-hash: {0}}}, ownerReferences: [{{apiVersion: apps/v1, kind: ReplicaSet, name: web-{0}, "
      "controller: true}}],",
      hash);
}

PodExplanation Ask(const std::string& yaml, const Settings& settings = {}) {
  return ExplainPod(ScenarioOf(yaml, settings), "default/p", WhichAttempt::kLast, {.verify = true});
}

std::string Words(const auto& explanation) {
  std::string text;
  for (const std::string& cause : explanation.causes) text += cause + "\n";
  for (const Suggestion& each : explanation.suggestions)
    text += fmt::format("{}{}: {} [{}]\n", each.is_proved ? "proved " : "", each.kind, each.change, each.hurts);
  return text;
}

TEST(Dump, APodThatWaitsOnItsNodeHoldsItsGpusAndDoesNoWork) {
  struct Case {
    std::string status, reason;
    PodPhase phase;
    std::string says;
    bool starts_later;
  };
  const std::string init = "phase: Pending, initContainerStatuses: [{name: fetch, state: {running: {}}}], startTime: ";
  const std::vector<Case> cases = {
      {Waits("ImagePullBackOff"), "ImagePullBackOff", PodPhase::kPending, "imagePullSecrets", false},
      {Waits("CreateContainerConfigError"), "CreateContainerConfigError", PodPhase::kPending, "Secret", false},
      {Waits("CrashLoopBackOff", "11:59", "Running"), "CrashLoopBackOff", PodPhase::kRunning, "--previous", false},
      {Waits("ContainerCreating"), "ContainerCreating", PodPhase::kPending, "yet to be made", true},
      {Waits("ContainerCreating", "09:00"), "ContainerCreating", PodPhase::kPending, "does not mount", false},
      {init + "'2025-03-01T11:50:00Z'", "Init:0/1", PodPhase::kPending, "init containers", true},
      {init + "'2025-03-01T09:00:00Z'", "Init:0/1", PodPhase::kPending, "-c fetch", false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.status);
    const std::string yaml = Node("n0") + Pod({.node = "n0", .status = c.status});
    const PodExplanation pod = Ask(yaml);
    EXPECT_EQ(pod.phase, c.phase);
    EXPECT_EQ(pod.reason, c.reason);
    EXPECT_THAT(Words(pod), HasSubstr(c.says));
    EXPECT_EQ(ExplainSomePod(ScenarioOf(yaml), WhichAttempt::kLast).explanation.pod, "default/p");
    EXPECT_EQ(RunOf(yaml).Pod("p").reason, c.reason);
    const Outcome later = RunOf(yaml + PodYaml("other", "nvidia.com/gpu: 1"), {"until=1h"});
    EXPECT_EQ(later.Pod("p").reason, c.starts_later ? "" : c.reason);
    EXPECT_EQ(later.Pod("other").node, "");
    EXPECT_EQ(later.Metric("gpu_hours_useful") > 0, c.starts_later);
  }
}

TEST(Dump, AKubeletsMessageIsKeptOnlyWhereItCanHoldNoSecret) {
  const auto ask = [](std::string_view reason, std::string_view message) {
    const PodExplanation pod =
        Ask(Node("n0") + Pod({.node = "n0", .status = Waits(reason, "11:59", "Pending", message)}));
    return pod.message + Words(pod);
  };
  EXPECT_THAT(ask("ErrImagePull", R"(Get "https://r/blob?token=s3cret": timeout)"), HasSubstr(R"(blob?": timeout)"));
  EXPECT_THAT(ask("RunContainerError", "exec: train --key=s3cret"), Not(HasSubstr("s3cret")));
}

TEST(Dump, IsExplainedAsItStandsUnlessAnUntilIsGiven) {
  const std::string yaml =
      Node("n0") + Pod({.name = "holder", .node = "n0", .metadata = "annotations: {fakefleet/duration: 10s},"}) +
      Pod({.status = Refused()});
  const PodExplanation now = Ask(yaml);
  EXPECT_EQ(now.phase, PodPhase::kPending);
  EXPECT_THAT(now.attempt.value().message, HasSubstr("Insufficient nvidia.com/gpu"));
  EXPECT_EQ(ExplainJob(ScenarioOf(yaml), "default/p").state, PodPhase::kPending);
  EXPECT_EQ(Ask(yaml, {"until=1h"}).phase, PodPhase::kRunning);
  // A pod that comes later asks about the future.
  const Scenario later = ScenarioOf(Node("m") + yaml + PodYaml("new", "nvidia.com/gpu: 8", "fakefleet/submit-at: 1h"));
  EXPECT_EQ(ExplainPod(later, "default/new", WhichAttempt::kLast).phase, PodPhase::kRunning);
}

TEST(Dump, APodWaitsForEverForASchedulerOfWhichThereIsNoSign) {
  const std::string typo = Node("n0") + Pod({.spec = "schedulerName: volcanno,", .status = "phase: Pending"});
  EXPECT_THAT(Words(Ask(typo)), HasSubstr("the nearest name is volcano"));
  EXPECT_THAT(Words(Ask(typo)), HasSubstr("proved no-scheduler"));
  for (const char* policy : {"policy=kube-default", "policy=gang", "policy=volcano", "policy=kueue"})
    EXPECT_EQ(RunOf(typo, {policy}).Pod("p").reason, "NoScheduler") << policy;
  const std::string proof = Pod({.name = "q", .node = "n0", .gpus = 0, .spec = "schedulerName: volcanno,"});
  EXPECT_EQ(RunOf(typo + proof).Pod("p").node, "n0");
}

TEST(Dump, ATerminatingHolderIsWaitedForOnlyIfItWillGo) {
  struct Case {
    std::string metadata, says;
    bool goes;
  };
  const std::vector<Case> cases = {
      {DeletedAt("12:00:20"), "within its grace period", true},
      {DeletedAt("12:00:20") + "finalizers: [a.io/b],", "within its grace period", true},
      {DeletedAt("10:00:00"), "2h past its grace period: the kubelet of n", false},
      {DeletedAt("12:00:00", 0) + "finalizers: [a.io/b],", "proved terminating-holder", false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.metadata);
    const std::string yaml =
        Node("n0") + Pod({.name = "holder", .node = "n0", .metadata = c.metadata}) + Pod({.status = Refused()});
    const PodExplanation pod = Ask(yaml);
    EXPECT_EQ(pod.phase, PodPhase::kPending);
    EXPECT_EQ(pod.attempt.value().chosen, "");
    EXPECT_THAT(Words(pod), HasSubstr(c.says));
    EXPECT_EQ(RunOf(yaml, {"until=1h"}).Pod("p").node, c.goes ? "n0" : "");
  }
}

TEST(Dump, APodOnADeadNodeIsForcedOnlyOnceTheNodeIsOff) {
  const std::string node = Node("n0", "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]");
  EXPECT_THAT(Words(Ask(node + Pod({.node = "n0", .metadata = DeletedAt("12:00:20")}))), HasSubstr("powered off"));
}

TEST(Dump, AnIdleHolderIsBlamedOnlyIfItsRoomWouldDo) {
  const auto ask = [](int idle) {
    return Words(Ask(Node("n0") + Pod({.name = "idle", .node = "n0", .gpus = idle, .status = Waits("ErrImagePull")}) +
                     Pod({.name = "busy", .node = "n0", .gpus = 8 - idle}) + Pod({.gpus = 4, .status = Refused()})));
  };
  EXPECT_THAT(ask(4), HasSubstr("proved idle-holder"));
  EXPECT_THAT(ask(2), Not(HasSubstr("idle")));
}

TEST(Dump, TheClustersWordStandsWhereTheModelFindsRoom) {
  const std::string yaml = Node("n0") + Pod({.status = Refused("1 node(s) were refused by a plugin.")});
  const PodExplanation pod = ExplainSomePod(ScenarioOf(yaml), WhichAttempt::kLast).explanation;
  EXPECT_EQ(pod.phase, PodPhase::kPending);
  EXPECT_EQ(pod.node, "");
  EXPECT_THAT(pod.message, HasSubstr("refused by a plugin"));
  EXPECT_EQ(pod.attempt.value().chosen, "n0");
  EXPECT_EQ(ExplainJob(ScenarioOf(yaml), "default/p").state, PodPhase::kPending);
  EXPECT_THAT(RunOf(yaml).result.warnings, Contains(HasSubstr("the cluster says: 1 node(s) were refused")));
}

TEST(Dump, ARolloutIsBlamedOnlyIfTheOldPodsRoomWouldDo) {
  const auto ask = [](int gpus) {
    return Words(Ask(Node("n0") + Pod({.name = "a", .node = "n0", .gpus = 3, .metadata = OfRevision("old")}) +
                     Pod({.name = "b", .node = "n0", .gpus = 3, .metadata = OfRevision("old")}) +
                     Pod({.name = "other", .node = "n0", .gpus = 2}) +
                     Pod({.gpus = gpus, .metadata = OfRevision("new"), .status = Refused()})));
  };
  EXPECT_THAT(ask(3), HasSubstr("proved rollout"));
  EXPECT_THAT(ask(3), HasSubstr("Deployment default/web, set maxUnavailable: 1 and maxSurge: 0"));
  EXPECT_THAT(ask(6), HasSubstr("maxUnavailable: 2"));
  EXPECT_THAT(ask(7), Not(HasSubstr("rollout")));
}

std::string Controller(std::string_view kind, std::string_view metadata, std::string_view labels, int replicas,
                       std::string_view spec = "") {
  return fmt::format(
      "{{apiVersion: apps/v1, kind: {0}, metadata: {{{1}, uid: u}}, spec: {{{4} replicas: {3}, selector: "
      "{{matchLabels: {{{2}}}}}, template: {{metadata: {{labels: {{{2}}}}}, spec: {{containers: [{{name: c, image: i, "
      "resources: {{limits: {{nvidia.com/gpu: 2}}}}}}]}}}}}}}}\n---\n",
      kind, metadata, labels, replicas, spec);
}

std::string Web(std::string_view spec) { return Controller("Deployment", "name: web", "app: web", 4, spec); }

std::string ReplicaSet(std::string_view hash, int revision, int replicas) {
  return Controller("ReplicaSet",
                    fmt::format("name: web-{}, annotations: {{deployment.kubernetes.io/revision: '{}'}}, "
                                "ownerReferences: [{{apiVersion: apps/v1, kind: Deployment, name: web}}]",
                                hash, revision),
                    fmt::format("pod-template-hash: {}", hash), replicas);
}

std::string OldPods(int count) {
  std::string pods;
  for (int i = 0; i < count; ++i)
    pods += Pod({.name = fmt::format("o{}", i), .node = "n0", .gpus = 2, .metadata = OfRevision("old")});
  return pods;
}

constexpr std::string_view kOnlySurge = "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},";

TEST(Dump, AdviceOnARolloutGoesByItsStrategy) {
  struct Case {
    std::string controllers;
    int old_pods;
    std::vector<std::string> says;  // If nothing, the rollout is not to blame.
  };
  const std::vector<Case> cases = {
      {Web(kOnlySurge), 4, {"keeps 4 of 4 pods available", "maxUnavailable: 1 and", "has 3 of 4 pods"}},
      {Web(""), 3, {"keeps 3 of 4 pods available", "maxUnavailable: 2 and"}},  // 25% of 4 have stopped already.
      {Web("strategy: {rollingUpdate: {maxUnavailable: 49%}},"), 3, {"keeps 3 of 4 pods available"}},
      {Web("strategy: {rollingUpdate: {maxUnavailable: 1%, maxSurge: 0}},"), 3, {"keeps 3 of 4 pods available"}},
      {Web("strategy: {rollingUpdate: {maxUnavailable: 2}},"), 4, {"lets that pod stop", "not ready"}},
      {Web(std::string(kOnlySurge) + "paused: true,"), 4, {"rollout resume -n default deployment/web"}},
      {Web(kOnlySurge) + ReplicaSet("old", 1, 4) + ReplicaSet("new", 2, 1), 4, {"maxUnavailable: 1 and"}},
      {Web(kOnlySurge) + ReplicaSet("old", 10, 4) + ReplicaSet("new", 9, 1), 4, {}},  // It was rolled back.
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.controllers);
    const std::string words = Words(Ask(Node("n0") + c.controllers + OldPods(c.old_pods) +
                                        Pod({.name = "other", .node = "n0", .gpus = 8 - (2 * c.old_pods)}) +
                                        Pod({.gpus = 2, .metadata = OfRevision("new"), .status = Refused()})));
    for (const std::string& text : c.says) EXPECT_THAT(words, HasSubstr(text));
    EXPECT_EQ(words.find("rollout") == std::string::npos, c.says.empty());
  }
}

TEST(Dump, AStrategyThatTheApiServerRefusesIsRefused) {
  for (const auto& [strategy, says] : std::vector<std::pair<std::string, std::string>>{
           {"rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}", "spec.strategy.rollingUpdate.maxUnavailable: may not"},
           {"rollingUpdate: {maxUnavailable: 101%}", "spec.strategy.rollingUpdate.maxUnavailable: must not"},
           {"type: Recreate, rollingUpdate: {maxSurge: 1}", "spec.strategy.rollingUpdate: may not"},
           {"type: Rolling", "spec.strategy.type"}}) {
    const std::string yaml = Node("n0") + Web("strategy: {" + strategy + "},");
    EXPECT_THAT([&] { ScenarioOf(yaml); }, testing::ThrowsMessage<std::exception>(HasSubstr(says)));
  }
  EXPECT_NO_THROW(ScenarioOf(Node("n0") + Web("strategy: {rollingUpdate: {maxSurge: 200%}},")));
}

TEST(Dump, AQuotaThatRefusesTheSurgeIsBlamedWithTheRollout) {
  const Scenario scenario = ScenarioOf(
      Node("n0") + Node("n1") + Web(kOnlySurge) + ReplicaSet("old", 1, 4) + ReplicaSet("new", 2, 1) + OldPods(4) +
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 8}}}");
  const CauseGroup group = Diagnose(scenario, {}, {.verify = true}).groups.at(0);
  EXPECT_EQ(std::tuple(group.kind, group.pods), std::tuple("quota", 1U));
  EXPECT_THAT(group.fixes.at(0).change, HasSubstr("maxUnavailable: 1 and maxSurge: 0"));
  EXPECT_THAT(group.fixes.at(1).change, HasSubstr("from 8 to 10"));
  EXPECT_THAT(Words(ExplainJob(scenario, "default/web")), HasSubstr("more than its 4 replicas"));
}

TEST(Dump, ADeploymentThatRecreatesWaitsForItsLastOldPod) {
  const std::string yaml = Node("n0") + Web("strategy: {type: Recreate},") + ReplicaSet("old", 1, 0) +
                           Pod({.node = "n0", .gpus = 2, .metadata = OfRevision("old") + DeletedAt("10:00:00")});
  const CauseGroup group = Diagnose(ScenarioOf(yaml), {}, {.verify = true}).groups.at(0);
  EXPECT_EQ(std::tuple(group.kind, group.pods), std::tuple("terminating-holder", 4U));
  EXPECT_THAT(Words(Ask(yaml)), HasSubstr("makes no new pod until it is gone"));
}

TEST(Dump, APodThatIsStartingOnADeadNodeWaitsForTheNode) {
  const std::string node = Node("n0", "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]");
  EXPECT_THAT(Words(Ask(node + Pod({.node = "n0", .status = Waits("ContainerCreating")}))),
              HasSubstr("node-down: bring n0 back"));
}

TEST(Dump, APodThatRunsOnANodeThatTheDumpLacksIsNotPending) {
  const std::string yaml = Node("n0") + Pod({.node = "left-out"});
  EXPECT_EQ(Ask(yaml).phase, PodPhase::kRunning);
  EXPECT_THAT(Ask(yaml).suggestions, IsEmpty());
  EXPECT_THAT(ExplainSomePod(ScenarioOf(yaml), WhichAttempt::kLast).pending, IsEmpty());
  EXPECT_THAT(Diagnose(ScenarioOf(yaml), {}, {}).pending, IsEmpty());
  const std::string with_another = yaml + Pod({.name = "q", .node = "left-out", .status = Waits("ErrImagePull")});
  EXPECT_EQ(ExplainSomePod(ScenarioOf(with_another), WhichAttempt::kLast).explanation.pod, "default/q");
}

// Whatever else happens, a stuck pod never works, and `explain` reports every pod as the dump has it.
TEST(Dump, StuckPodsMixWithGangsPreemptionAndFaults) {
  const std::vector<std::string> policies = {"kube-default", "gang", "volcano", "backfill"};
  for (unsigned seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string dump;
    std::vector<Dumped> pods;
    for (int i = 0; i < 8; ++i) {
      const std::string node = fmt::format("n{}", i / 2);
      if (i % 2 == 0) dump += Node(node);
      const std::vector<Dumped> sorts = {
          {.node = node, .status = Waits("ImagePullBackOff")},
          {.node = node, .status = Waits("ContainerCreating")},
          {.node = node, .metadata = DeletedAt("10:00:00")},
          {.node = node, .metadata = "annotations: {fakefleet/duration: 20m},"},
          {.spec = "priority: 5,", .status = Refused()},
          {.spec = "schedulerName: nobody,", .status = "phase: Pending"},
      };
      Dumped& pod = pods.emplace_back(sorts[random() % sorts.size()]);
      pod.name = fmt::format("p{}", i);
      pod.gpus = static_cast<int>(1 + random() % 4);
      dump += Pod(pod);
    }
    const Settings policy = {"policy=" + policies[seed % policies.size()]};
    const Outcome outcome =
        RunOf(ScenarioYaml(fmt::format(
                  "seed: {}, until: 6h, faults: {{gpuMtbf: 40h, repair: 30m}}, workloads: [{{name: w, gpus: "
                  "{{2: 1, 16: 1}}, count: 12, arrival: {{every: 10m}}, duration: 15m, priority: 9}}]",
                  seed)) +
                  dump,
              policy);
    const Scenario scenario = ScenarioOf(dump, policy);
    for (const Dumped& pod : pods) {
      const PodRow& row = outcome.Pod(pod.name);
      if (pod.status == Waits("ImagePullBackOff") || pod.status == "phase: Pending") {
        EXPECT_THAT(row.phase, testing::AnyOf(PodPhase::kPending, PodPhase::kFailed)) << pod.name;
      }
      const PodExplanation said = ExplainPod(scenario, "default/" + pod.name, WhichAttempt::kLast, {.verify = true});
      EXPECT_EQ(said.node, pod.node) << pod.name;
      if (pod.status.starts_with("phase: Pending")) {
        EXPECT_EQ(said.phase, PodPhase::kPending) << pod.name;
        EXPECT_THAT(Words(said) + said.message, Not(IsEmpty()));
      }
    }
  }
}

}  // namespace
}  // namespace fakefleet::dumps

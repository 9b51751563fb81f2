#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "sim/explain.h"
#include "sim/simulate.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

constexpr const char* kDrainAt100 = "events: [{at: 100, node: node-0, drain: 60}]";

std::string WholeNodePod(std::string_view container = "main", std::string_view restart_policy = "Never") {
  return fmt::format(
      "template: {{spec: {{restartPolicy: {}, containers: [{{name: {}, image: app, resources: {{limits: "
      "{{nvidia.com/gpu: 8}}}}}}]}}}}",
      restart_policy, container);
}

std::string TenMinuteJob(std::string_view version, std::string_view kind, std::string_view spec) {
  return fmt::format(
      "apiVersion: {}\nkind: {}\nmetadata: {{name: j, annotations: {{fakefleet/duration: 10m}}}}\nspec: {{{}}}\n---\n",
      version, kind, spec);
}

std::string BatchJobWith(std::string_view spec) {
  return TenMinuteJob("batch/v1", "Job", fmt::format("{}, {}", spec, WholeNodePod()));
}

std::string OnDisruption(std::string_view action) {
  return fmt::format("{{action: {}, onPodConditions: [{{type: DisruptionTarget}}]}}", action);
}

auto IsRefusedFor(const std::string& field) {
  return testing::ThrowsMessage<ScenarioError>(
      testing::AllOf(testing::HasSubstr(field), testing::HasSubstr("--allow-guesses")));
}

// The GPU dies at 600 s, so restarts come at 600, 610, 630 and 670 s. The fourth finds it mended, and two are left.
TEST(BackoffLimit, CountsTheRestartsOfEveryCrashLoopOfAPod) {
  struct Case {
    const char* name;
    int second_crash;
    double fails;
  };
  for (const Case& c : {Case{"the backoff goes on, with 80 and 160 s", 800, 1040},
                        Case{"ten minutes of running reset it, to 0 and 10 s", 1260, 1270}}) {
    SCOPED_TRACE(c.name);
    const std::string events = fmt::format(
        "events: [{{at: 600, node: node-0, xid: {{gpu: 0, code: 79}}}}, "
        "{{at: 660, node: node-0, label: {{nvidia.com/gpu.deploy.device-plugin: 'true'}}}}, "
        "{{at: {}, node: node-0, xid: {{gpu: 0, code: 79}}}}]",
        c.second_crash);
    const Outcome run = RunOf(GpuNodes(1, events) + "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {" +
                              WholeNodePod("main", "OnFailure") + "}}");
    EXPECT_EQ(run.Job("j").state, PodPhase::kFailed);
    EXPECT_EQ(run.Job("j").finished, c.fails);
  }
}

TEST(PodFailurePolicy, DecidesWhatADrainCosts) {
  struct Case {
    int backoff_limit;
    std::string rules;
    PodPhase state;
    double finished;
  };
  const std::string on_42 = "{action: FailJob, onExitCodes: {operator: In, values: [42]}}";
  const std::string on_any_code = "{action: FailJob, onExitCodes: {operator: NotIn, values: [0]}}";
  for (const Case& c : {Case{0, "", PodPhase::kFailed, 100}, Case{0, OnDisruption("Ignore"), PodPhase::kSucceeded, 760},
                        Case{6, OnDisruption("FailJob"), PodPhase::kFailed, 100},
                        Case{0, on_42 + ", " + OnDisruption("Ignore"), PodPhase::kSucceeded, 760},
                        Case{0, OnDisruption("Ignore") + ", " + on_any_code, PodPhase::kSucceeded, 760},
                        Case{0, OnDisruption("Count") + ", " + OnDisruption("Ignore"), PodPhase::kFailed, 100}}) {
    SCOPED_TRACE(c.rules);
    const Outcome run =
        RunOf(GpuNodes(1, kDrainAt100) + BatchJobWith(fmt::format("backoffLimit: {}, podFailurePolicy: {{rules: [{}]}}",
                                                                  c.backoff_limit, c.rules)));
    EXPECT_EQ(run.Job("j").state, c.state);
    EXPECT_EQ(run.Job("j").finished, c.finished);
  }
}

TEST(PodFailurePolicy, IsRefusedOnlyOnceAnExitCodeDecides) {
  const std::string job =
      BatchJobWith("podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [137]}}]}");
  EXPECT_EQ(RunOf(GpuNodes(1) + job).Job("j").finished, 600);
  const Scenario drained = ScenarioOf(GpuNodes(1, kDrainAt100) + job);
  const auto is_refused = IsRefusedFor("spec.podFailurePolicy");
  EXPECT_THAT([&] { RunOf(drained); }, is_refused);
  EXPECT_THAT([&] { ExplainJob(drained, "default/j"); }, is_refused);
  EXPECT_THAT([&] { ExplainPod(drained, "default/j-0", WhichAttempt::kLast); }, is_refused);
}

TEST(PodFailurePolicy, AFailedGpuIsNoDisruption) {
  const Outcome run =
      RunOf(GpuNodes(1, "faults: {gpuMtbf: 1m, repair: 1s}") +
            BatchJobWith("backoffLimit: 0, podFailurePolicy: {rules: [" + OnDisruption("Ignore") + "]}"));
  EXPECT_EQ(run.pods.size(), 1);
  EXPECT_EQ(run.Job("j").state, PodPhase::kFailed);
}

TEST(IndexedJob, GivesUpOnOneIndexAndRunsTheRest) {
  struct Case {
    const char* limits;
    PodPhase state;
    double finished;
  };
  for (const Case& c : {Case{"backoffLimitPerIndex: 0", PodPhase::kFailed, 760},
                        Case{"backoffLimitPerIndex: 0, maxFailedIndexes: 0", PodPhase::kFailed, 100},
                        Case{"backoffLimitPerIndex: 1", PodPhase::kSucceeded, 1360}}) {
    SCOPED_TRACE(c.limits);
    const Outcome run = RunOf(GpuNodes(1, kDrainAt100) +
                              BatchJobWith(fmt::format("completionMode: Indexed, completions: 2, {}", c.limits)));
    EXPECT_EQ(run.Job("j").state, c.state);
    EXPECT_EQ(run.Job("j").finished, c.finished);
  }
}

TEST(IndexedJob, EndsWithTheLastIndexThatItsSuccessPolicyNeeds) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const auto first = random() % 4;
    const auto size = 1 + (random() % 4);
    const auto count = 1 + (random() % size);
    const std::string rule =
        fmt::format("succeededIndexes: '{}-{}', succeededCount: {}", first, first + size - 1, count);
    SCOPED_TRACE(rule);
    const Outcome run = RunOf(GpuNodes(1) + BatchJobWith("completionMode: Indexed, completions: 8, parallelism: 8, "
                                                         "successPolicy: {rules: [{" +
                                                         rule + "}]}"));
    EXPECT_EQ(run.Job("j").finished, 600 * (first + count));
    EXPECT_EQ(run.Metric("pods_succeeded"), first + count);
  }
}

TEST(VolcanoPolicies, ActOnAnEvictedPod) {
  struct Case {
    const char *of_job, *of_task;
    PodPhase state;
    std::size_t pods;
  };
  for (const Case& c : {Case{"", "", PodPhase::kSucceeded, 3},
                        Case{"{event: PodEvicted, action: RestartJob}", "", PodPhase::kSucceeded, 4},
                        Case{"{event: PodFailed, action: AbortJob}", "", PodPhase::kSucceeded, 3},
                        Case{"{event: '*', action: RestartJob}", "{events: [PodEvicted], action: TerminateJob}",
                             PodPhase::kFailed, 2}}) {
    SCOPED_TRACE(c.of_job);
    const Outcome run =
        RunOf(GpuNodes(2, kDrainAt100) +
              TenMinuteJob("batch.volcano.sh/v1alpha1", "Job",
                           fmt::format("policies: [{}], tasks: [{{name: w, replicas: 2, policies: [{}], {}}}]",
                                       c.of_job, c.of_task, WholeNodePod())));
    EXPECT_EQ(run.Job("j").state, c.state);
    EXPECT_EQ(run.pods.size(), c.pods);
  }
}

std::string VolcanoJobThatMay(std::string_view action) {
  return TenMinuteJob(
      "batch.volcano.sh/v1alpha1", "Job",
      fmt::format("policies: [{{event: PodEvicted, action: {}}}], tasks: [{{name: w, replicas: 1, {}}}]", action,
                  WholeNodePod()));
}

TEST(LossRules, ApplyToADeletionButNotToASuspension) {
  struct Case {
    std::string job;
    PodPhase under_volcano;
  };
  const auto with_rule = [](int limit, std::string_view action) {
    return BatchJobWith(
        fmt::format("backoffLimit: {}, podFailurePolicy: {{rules: [{}]}}", limit, OnDisruption(action)));
  };
  const std::string rest =
      GpuNodes(1) +
      PodYaml("urgent", "nvidia.com/gpu: 8", "fakefleet/submit-at: 100s, fakefleet/duration: 60s", "priority: 9") +
      "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: volcano-scheduler-configmap}\ndata: {volcano-scheduler.conf: "
      "'{actions: \"allocate, preempt\", tiers: [{plugins: [{name: priority}, {name: predicates}]}]}'}\n---\n";
  for (const Case& c :
       {Case{BatchJobWith("backoffLimit: 0"), PodPhase::kFailed},
        Case{BatchJobWith("backoffLimit: 1"), PodPhase::kSucceeded}, Case{with_rule(0, "Ignore"), PodPhase::kSucceeded},
        Case{with_rule(1, "FailJob"), PodPhase::kFailed},
        Case{BatchJobWith("completionMode: Indexed, completions: 1, backoffLimitPerIndex: 0"), PodPhase::kFailed},
        Case{VolcanoJobThatMay("AbortJob"), PodPhase::kFailed},
        Case{VolcanoJobThatMay("RestartJob"), PodPhase::kSucceeded}}) {
    SCOPED_TRACE(c.job);
    const Outcome deleted = RunOf(rest + c.job, {"policy=volcano"});
    EXPECT_EQ(deleted.Job("j").state, c.under_volcano);
    EXPECT_EQ(deleted.Job("j").finished, c.under_volcano == PodPhase::kFailed ? 100 : 760);
    const Outcome suspended = RunOf(rest + c.job, {"policy=srtf"});
    EXPECT_EQ(suspended.Job("j").state, PodPhase::kSucceeded);
    EXPECT_EQ(suspended.Job("j").finished, 760);
  }
}

TEST(LossRules, ApplyToACopyOfAWorkload) {
  struct Case {
    std::string spec;
    PodPhase state;
  };
  for (const Case& c :
       {Case{"backoffLimit: 0", PodPhase::kSucceeded},
        Case{"podFailurePolicy: {rules: [" + OnDisruption("FailJob") + "]}", PodPhase::kFailed},
        Case{"backoffLimit: 0, podFailurePolicy: {rules: [" + OnDisruption("Ignore") + "]}", PodPhase::kSucceeded},
        Case{"completionMode: Indexed, completions: 1, backoffLimitPerIndex: 0", PodPhase::kFailed}}) {
    SCOPED_TRACE(c.spec);
    const Outcome run = RunOf(GpuNodes(1, fmt::format("{}, workloads: [{{name: j, duration: 10m, template: "
                                                      "{{apiVersion: batch/v1, kind: Job, spec: {{{}, {}}}}}}}]",
                                                      kDrainAt100, c.spec, WholeNodePod())));
    EXPECT_EQ(run.Job("j-0").state, c.state);
  }
}

TEST(PartialStart, IsRefusedOnlyWhereARuleThatIsNotModelledWouldAct) {
  const std::string elastic = TenMinuteJob(
      "kubeflow.org/v1", "PyTorchJob",
      fmt::format("elasticPolicy: {{minReplicas: 2}}, pytorchReplicaSpecs: {{Worker: {{replicas: 3, {}}}}}",
                  WholeNodePod("pytorch")));
  EXPECT_EQ(RunOf(GpuNodes(3) + elastic).Job("j").finished, 600);
  EXPECT_EQ(RunOf(GpuNodes(1) + elastic).Job("j").state, PodPhase::kPending);
  EXPECT_THAT([&] { RunOf(GpuNodes(2) + elastic); }, IsRefusedFor("spec.elasticPolicy"));

  const std::string ordered = TenMinuteJob(
      "jobset.x-k8s.io/v1alpha2", "JobSet",
      fmt::format(
          "startupPolicy: {{startupPolicyOrder: InOrder}}, replicatedJobs: [{{name: a, template: {{spec: {{{0}}}}}}}, "
          "{{name: b, template: {{spec: {{{0}}}}}}}]",
          WholeNodePod()));
  EXPECT_EQ(RunOf(GpuNodes(2) + ordered).Job("j").finished, 600);
  EXPECT_THAT([&] { RunOf(GpuNodes(1) + ordered); }, IsRefusedFor("startupPolicyOrder"));
}

TEST(Deployment, ThatIsPausedMakesNoPods) {
  EXPECT_THAT(RunOf(GpuNodes(1) + Controller("apps/v1", "Deployment", "d", "paused: true", 1)).pods,
              testing::IsEmpty());
}

TEST(StatefulSet, WaitsForEachPodToBeAvailable) {
  const Outcome run =
      RunOf(GpuNodes(1) + Controller("apps/v1", "StatefulSet", "s", "replicas: 3, minReadySeconds: 30", 1));
  EXPECT_EQ(run.Pod("s-2").bound, 60);
}

}  // namespace
}  // namespace fakefleet

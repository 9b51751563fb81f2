#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "sim/explain.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

std::string Nodes(int count) {
  return ScenarioYaml(fmt::format(
      "controlPlane: ideal, pools: [{{name: n, count: {}, cpu: 64, memory: 512Gi, resources: {{nvidia.com/gpu: 8}}}}]",
      count));
}

std::string Training(std::string_view name, int workers, std::string_view clean = "Running",
                     std::string_view worker_spec = "") {
  return fmt::format(R"(apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {{name: {}, annotations: {{fakefleet/duration: 1h}}}}
spec:
  runPolicy: {{cleanPodPolicy: {}}}
  mpiReplicaSpecs:
    Launcher: {{replicas: 1, template: {{spec: {{containers: [{{name: main, image: app}}]}}}}}}
    Worker:
      replicas: {}
      template:
        spec: {{containers: [{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: 8}}}}}}], {}}}
---
)",
                     name, clean, workers, worker_spec);
}

std::map<std::string, std::string> Changes(const JobExplanation& job) {
  std::map<std::string, std::string> changes;
  for (const Suggestion& suggestion : job.suggestions) changes[suggestion.kind] = suggestion.change;
  return changes;
}

TEST(ExplainJob, ShrinksOnePodAndNotThoseLikeIt) {
  std::string yaml = Nodes(1);
  for (const char* name : {"a", "b"}) {
    yaml += fmt::format(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {}}}, spec: {{containers: [{{name: c, image: i,"
        " resources: {{limits: {{nvidia.com/gpu: 6}}}}}}]}}}}\n",
        name);
  }
  EXPECT_EQ(Changes(ExplainJob(ScenarioOf(yaml), "default/b"))["smaller-request"],
            "ask for 2 nvidia.com/gpu instead of 6 in each pod");
}

TEST(ExplainJob, AGangThatIsTooLarge) {
  const Scenario scenario = ScenarioOf(Nodes(3) + Training("a", 5), {"policy=gang"});
  const JobExplanation job = ExplainJob(scenario, "default/a");
  ASSERT_TRUE(job.shortfall);
  EXPECT_EQ(job.shortfall->placed, 0U);
  EXPECT_EQ(job.shortfall->needed - job.shortfall->fit_now, 2U);
  const std::map<std::string, std::string> expected = {
      {"fewer-pods", "run 3 worker pods instead of 5"},
      {"more-nodes", "add 2 nodes to pool n"},
      {"smaller-request", "ask for 4 nvidia.com/gpu instead of 8 in each worker pod"}};
  EXPECT_EQ(Changes(job), expected);

  const PodExplanation pod = ExplainPod(scenario, "default/a-worker-0", WhichAttempt::kLast);
  EXPECT_EQ(pod.held_with, "default/a");
  EXPECT_FALSE(pod.message.empty());
  EXPECT_TRUE(pod.suggestions.empty());
}

TEST(ExplainJob, NamesADeadlock) {
  // The first job can use only two of the three nodes, and leaves the second one node of the two that it needs.
  const std::string not_last =
      "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [n-2]}]}]}}}";
  const JobExplanation job =
      ExplainJob(ScenarioOf(Nodes(3) + Training("a", 3, "Running", not_last) + Training("b", 2)), "default/b");
  ASSERT_TRUE(job.shortfall);
  EXPECT_TRUE(job.shortfall->is_deadlocked);
  ASSERT_EQ(job.shortfall->holders.size(), 1U);
  EXPECT_EQ(job.shortfall->holders.front().job, "default/a");
  EXPECT_EQ(job.shortfall->holders.front().gpus, 16);
  EXPECT_EQ(Changes(job)["policy"], "schedule with the policy gang");
}

TEST(ExplainJob, FindsWorkersThatWereLeftRunning) {
  const JobExplanation job =
      ExplainJob(ScenarioOf(Nodes(2) + Training("a", 2, "None") + Training("b", 2)), "default/b");
  ASSERT_TRUE(job.shortfall);
  EXPECT_EQ(job.shortfall->holders.at(0).standing, Holder::Standing::kEnded);
  EXPECT_TRUE(Changes(job).contains("clean-pod-policy"));
}

TEST(ExplainJob, SaysWhenWaitingIsEnough) {
  const std::string yaml = Nodes(2) + Training("a", 2) + Training("b", 2);
  EXPECT_EQ(Changes(ExplainJob(ScenarioOf(yaml, {"until=30m"}), "default/b"))["wait"],
            "wait: in a longer run it starts at 1h");
  const JobExplanation done = ExplainJob(ScenarioOf(yaml), "default/b");
  EXPECT_EQ(done.state, PodPhase::kSucceeded);
  EXPECT_EQ(Seconds(done.started), 3600);
  EXPECT_FALSE(done.shortfall);
}

TEST(ExplainJob, RefusesAnUnknownJob) {
  EXPECT_THROW(ExplainJob(ScenarioOf(Nodes(1) + Training("train", 1)), "default/trian"), ScenarioError);
}

TEST(ExplainPod, ADaemonSetsPodHasOnlyItsOwnNode) {
  const std::string daemons = R"(apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: main, image: app, resources: {limits: {cpu: 8}}}]}
)";
  const Scenario scenario = ScenarioOf(Nodes(2) + PodYaml("hog", "cpu: 60", "", "nodeName: n-1") + daemons);
  const PodExplanation pod = ExplainPod(scenario, "default/agent-1", WhichAttempt::kLast);
  EXPECT_EQ(pod.phase, PodPhase::kPending);
  ASSERT_FALSE(pod.suggestions.empty());
  for (const Suggestion& suggestion : pod.suggestions) EXPECT_EQ(suggestion.node, "n-1");
}

}  // namespace
}  // namespace fakefleet

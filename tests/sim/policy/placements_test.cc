#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "sim/policy/placements/domain_tree.h"
#include "tests/sim/harness.h"
#include "tests/sim/scheduler/index/random_scenario.h"

namespace fakefleet {
namespace {

TEST(DomainRoom, ChoosesAsKueueDoes) {
  struct Case {
    const char* name;
    std::int64_t pods;
    std::size_t narrowest, widest;
    std::vector<DomainShare> expected;
  };
  // Two racks, whose nodes have room for 3, 3, 2, 1 and for 4, 2.
  const DomainTree tree(6, {{0, 0, 0, 0, 1, 1}});
  DomainRoom room(tree);
  DomainTree::Domain node = 0;
  for (const std::int64_t slots : {3, 3, 2, 1, 4, 2}) room.Set(node++, slots);
  const std::vector<Case> cases = {
      {"the tightest node, and the first of equals", 2, 0, 2, {{2, 2}}},
      {"the tightest rack", 5, 0, 2, {{4, 4}, {5, 1}}},
      {"the remainder goes to the tightest node", 7, 0, 2, {{0, 3}, {1, 3}, {3, 1}}},
      {"a named level is not undercut", 3, 1, 1, {{4, 3}}},
      {"a required level is not exceeded", 10, 1, 1, {}},
      {"the children of both racks are pooled", 10, 0, 2, {{4, 4}, {0, 3}, {1, 3}}},
      {"more than there is room for", 16, 0, 2, {}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(room.Fit(c.pods, c.narrowest, c.widest), c.expected);
  }
}

// Eight nodes of 8 GPUs, two to a rack and four to a block.
std::string RackedNodes() {
  return ScenarioYaml(
      "controlPlane: ideal, pools: [{name: n, count: 8, cpu: 64, memory: 512Gi, nodesPerRack: 2, "
      "racksPerBlock: 2, resources: {nvidia.com/gpu: 8}}]");
}

std::string Tenant(int node, std::string_view limits) {
  return PodYaml(fmt::format("tenant-{}", node), limits, "", fmt::format("nodeName: n-{}", node));
}

std::string Training(int workers, int gpus, std::string_view worker_spec = "") {
  return fmt::format(R"(apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {{name: train}}
spec:
  mpiReplicaSpecs:
    Launcher: {{replicas: 1, template: {{spec: {{containers: [{{name: main, image: app}}]}}}}}}
    Worker:
      replicas: {}
      template:
        metadata: {{labels: {{app: train}}}}
        spec: {{containers: [{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}], {}}}
)",
                     workers, gpus, worker_spec);
}

std::map<std::string, int> WorkersByNode(const Outcome& outcome) {
  std::map<std::string, int> workers;
  for (const PodRow& pod : outcome.pods) {
    if (pod.name.find("worker") != std::string::npos) ++workers[pod.node];
  }
  return workers;
}

TEST(Placements, GpusOutweighCpu) {
  std::string yaml = RackedNodes() + Tenant(0, "nvidia.com/gpu: 1, cpu: 60") + Tenant(1, "nvidia.com/gpu: 3, cpu: 1");
  for (int node = 2; node < 8; ++node) yaml += Tenant(node, "nvidia.com/gpu: 2, cpu: 1");
  yaml += PodYaml("p", "nvidia.com/gpu: 1, cpu: 1");
  EXPECT_EQ(RunOf(yaml, {"policy=binpack"}).Pod("p").node, "n-1");
  EXPECT_EQ(RunOf(yaml, {"policy=spread"}).Pod("p").node, "n-0");
}

TEST(Placements, TopologyTakesTheTightestDomain) {
  struct Case {
    const char* name;
    std::string job;
    std::map<std::string, int> expected;
  };
  const std::string apart =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: train}}}]}}";
  const std::vector<Case> cases = {
      {"a node", Training(4, 1), {{"n-7", 4}}},
      {"a rack", Training(3, 4), {{"n-6", 2}, {"n-7", 1}}},
      {"a block", Training(3, 8), {{"n-4", 1}, {"n-5", 1}, {"n-6", 1}}},
      {"two blocks", Training(6, 8), {{"n-0", 1}, {"n-1", 1}, {"n-2", 1}, {"n-3", 1}, {"n-4", 1}, {"n-5", 1}}},
      {"workers that shun each other", Training(2, 1, apart), {{"n-0", 1}, {"n-1", 1}}},
  };
  for (const char* policy : {"policy=gang+topology", "policy=topology"}) {
    for (const Case& c : cases) {
      SCOPED_TRACE(fmt::format("{}, {}", c.name, policy));
      const Outcome outcome = RunOf(RackedNodes() + Tenant(7, "nvidia.com/gpu: 4") + c.job, {policy});
      EXPECT_EQ(WorkersByNode(outcome), c.expected);
      if (policy == std::string_view("policy=gang+topology")) {
        EXPECT_TRUE(c.expected.contains(outcome.Pod("train-launcher").node));
      }
    }
  }
}

TEST(Placements, AgreeWithAPlainScanOnVariedScenarios) {
  for (const char* policy : {"binpack", "spread", "topology"}) {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", policy, seed));
      Scenario scenario = VariedScenario(seed);
      scenario.policy = policy;
      EXPECT_NO_THROW(RunOf(scenario));
    }
  }
}

}  // namespace
}  // namespace fakefleet

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scenarios/document/read.h"
#include "scenarios/kube/workloads/readers.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

// Servers of several pods each. One that loses a pod restarts whole, and the others go on.
ManifestWorkload ReadShardedServer(WorkloadBuilder& builder) {
  const Field spec = builder.object.Required("spec", "{servers: 2, shards: 4, template: ...}");
  spec.DoubtKeysBut({"servers", "shards", "template"});
  Role shard = builder.ReadRole(spec.Required("template", kExampleTemplate));
  shard.replicas = ReadInt32(spec["shards"], 1, 1000).value_or(1);
  shard.indexed = true;
  shard.on_disruption = shard.on_failure = shard.on_deletion = LossAction::kRestartGroup;

  builder.job.kind = "ShardedServer";
  builder.job.roles = {shard};
  builder.job.groups.emplace().at_once = ReadInt32(spec["servers"], 0, 1000).value_or(1);
  return builder.Finish();
}

// The example is not in the table of kinds, so its workload joins the scenario afterwards. Each pod fills a node.
Scenario WithTwoServers(const std::string& yaml) {
  Diagnostics diagnostics;
  const std::optional<Document> manifest = ParseDocument(
      "{metadata: {name: s, annotations: {fakefleet/duration: 10m}}, spec: {servers: 2, shards: 2, template: {spec: "
      "{containers: [{name: main, image: app, resources: {limits: {nvidia.com/gpu: 8}}}]}}}}",
      {.file = "f", .line = 1}, diagnostics);
  const Field object(manifest.value(), diagnostics);
  const WorkloadContext context{.name = "s", .namespace_name = "default"};
  Inventory inventory;
  WorkloadBuilder builder{object, context, inventory};
  Scenario scenario = ScenarioOf(yaml);
  scenario.workloads.emplace_back(ReadShardedServer(builder).workload).name = "s";
  EXPECT_EQ(diagnostics.error_count(), 0U);
  return scenario;
}

// "NAME BOUND-FINISHED" of each pod.
std::vector<std::string> LivesOf(const Outcome& run) {
  std::vector<std::string> lives;
  lives.reserve(run.pods.size());
  for (const PodRow& pod : run.pods) {
    lives.push_back(fmt::format("{} {}-{}", pod.name, pod.bound.value_or(-1), pod.finished.value_or(-1)));
  }
  return lives;
}

TEST(AWorkloadKind, HasGroupsThatStartWholeAndInTurn) {
  const Outcome run = RunOf(WithTwoServers(GpuNodes(3, "policy: gang")));
  EXPECT_THAT(LivesOf(run), testing::UnorderedElementsAre("s-0 0-600", "s-1 0-600", "s-2 600-1200", "s-3 600-1200"));
  EXPECT_EQ(run.Job("s").state, PodPhase::kSucceeded);
}

TEST(AWorkloadKind, RestartsOnlyTheGroupThatLostAPod) {
  const Outcome run = RunOf(WithTwoServers(GpuNodes(4, "policy: gang, events: [{at: 100, node: node-0, drain: 60}]")));
  EXPECT_THAT(LivesOf(run), testing::UnorderedElementsAre("s-0 0-100", "s-1 0-100", "s-2 0-600", "s-3 0-600",
                                                          "s-0 160-760", "s-1 160-760"));
  EXPECT_EQ(run.Job("s").record.restarts, 1U);
}

TEST(AWorkloadKind, CompletesAGroupOfWhichADumpHasAPart) {
  Scenario scenario = WithTwoServers(GpuNodes(4) + PodYaml("dumped", "nvidia.com/gpu: 8", "", "nodeName: node-3"));
  scenario.workloads.front().adoption = {.owner = scenario.workloads.back().job, .replica = 3};
  EXPECT_THAT(LivesOf(RunOf(scenario)),
              testing::UnorderedElementsAre("s-0 0-600", "s-1 0-600", "s-2 0-600", "dumped 0-600"));
}

}  // namespace
}  // namespace fakefleet

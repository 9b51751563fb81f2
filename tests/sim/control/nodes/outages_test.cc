#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

TEST(Outages, CostWhatTheyShould) {
  struct Case {
    const char* events;
    double finished, lost, down;
  };
  // One job of 2 h on both nodes, with a checkpoint every 30 minutes.
  const std::vector<Case> cases = {
      {"{at: 45m, node: node-0, fail: 1h}", 3.25, 4, 8},
      {"{at: 45m, node: node-0, fail: 1h}, {at: 1h, node: node-0, fail: 1h}", 3.5, 4, 10},
      {"{at: 45m, pool: node, fail: 1h}", 3.25, 4, 16},
      {"{at: 45m, pool: node, drain: 1h}", 4.25, 4, 16},
      {"{at: 45m, pool: node, drain: 1h, maxUnavailable: 2}", 3.25, 4, 16},
      {"{at: 45m, node: node-0, cordon: 2h}", 2, 0, 6},
      {"{at: 0s, node: node-0, cordon: true}, {at: 1h, node: node-0, cordon: false}", 3, 0, 8},
      {"{at: 45m, pool: node, scale: 1}, {at: 1h, pool: node, scale: 3}", 2.5, 4, 0},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.events);
    const Outcome run = RunOf(GpuNodes(
        2,
        fmt::format(
            "policy: gang, until: 6h, workloads: [{{name: w, gpus: 16, duration: 2h, checkpoint: 30m}}], events: [{}]",
            c.events)));
    EXPECT_EQ(run.Job("w-0").finished, 3600 * c.finished);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_lost"), c.lost);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_down"), c.down);
    EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_useful"), 32);
  }
}

TEST(Outages, NodesCountOnlyWhileTheyExist) {
  const std::string input = GpuNodes(1, "events: [{at: 1h, pool: node, scale: 3}]") + PodYaml("p", "nvidia.com/gpu: 9");
  EXPECT_THAT(RunOf(input, {"until=30m"}).Pod("p").message, HasSubstr("0/1 nodes are available: 1 Insufficient"));
  const Outcome later = RunOf(input, {"until=2h"});
  EXPECT_EQ(later.Metric("nodes"), 3);
  EXPECT_EQ(later.Metric("gpu_hours_total"), 8 + 24);
}

TEST(Outages, ADaemonSetOutlastsADrainAndReturnsAfterAFailure) {
  const std::string daemon = Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 1);
  EXPECT_EQ(RunOf(GpuNodes(1, "events: [{at: 1m, node: node-0, drain: 1h}]") + daemon).pods.size(), 1);
  EXPECT_EQ(RunOf(GpuNodes(1, "events: [{at: 1m, node: node-0, fail: 1m}]") + daemon).Pod("d-0").bound, 120);
}

TEST(Outages, ATaintGivesADaemonSetsPodItsGracePeriod) {
  const Outcome run =
      RunOf(GpuNodes(1, "events: [{at: 100, node: node-0, taint: 'k:NoExecute'}, {at: 200, node: node-0, taint: k-}]") +
                Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 1),
            {"controlPlane=real"});
  ASSERT_EQ(run.pods.size(), 2);
  EXPECT_EQ(run.pods[0].reason, "DeletionByTaintManager");
  EXPECT_EQ(run.pods[0].finished, 130);
  EXPECT_EQ(run.pods[1].submitted, 200);
}

TEST(GpuFaults, AreTheSameUnderEveryPolicy) {
  const std::string input = GpuNodes(4, R"(until: 20d, faults: {gpuMtbf: 100h, repair: 4h},
      workloads: [{name: w, gpus: {1: 3, 16: 1}, count: 200, arrival: {every: 2h}, duration: 2h, checkpoint: 1h}])");
  const Outcome gang = RunOf(input, {"policy=gang"});
  EXPECT_NEAR(gang.Metric("gpu_hours_down"), 32 * 480 * 4.0 / 104, 150);
  EXPECT_EQ(RunOf(input, {"policy=gang+spread"}).Metric("gpu_hours_down"), gang.Metric("gpu_hours_down"));
  EXPECT_GT(gang.Metric("gpu_hours_lost"), 0);
  EXPECT_EQ(gang.Metric("jobs_completed"), 200);
}

TEST(GpuFaults, DoNotKeepARunGoing) {
  const std::string faults = "faults: {gpuMtbf: 10h, repair: 1h}, ";
  EXPECT_EQ(RunOf(GpuNodes(1, faults + "workloads: [{name: w, gpus: 1, count: 9}]")).Metric("simulated_s"), 0);
  EXPECT_EQ(RunOf(GpuNodes(1, faults + "workloads: [{name: w, gpus: 8, duration: 9h, checkpoint: 1m}]"))
                .Metric("jobs_completed"),
            1);
  EXPECT_THAT(RunOf(GpuNodes(1, faults + "workloads: [{name: w, gpus: 8, duration: 30d}]")).result.warnings,
              testing::Contains(HasSubstr("without reaching a checkpoint")));
}

}  // namespace
}  // namespace fakefleet

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::size_t Count(const Outcome& run, PodPhase phase) {
  return static_cast<std::size_t>(std::ranges::count(run.pods, phase, &PodRow::phase));
}

TEST(BatchJob, RunsItsCompletionsAsRoomAllows) {
  struct Case {
    const char* spec;
    int gpus_each;
    double makespan;
  };
  for (const Case& c :
       {Case{"parallelism: 2, completions: 6", 1, 1800}, Case{"parallelism: 4, completions: 4", 4, 1200},
        Case{"parallelism: 9, completions: 2", 1, 600}}) {
    SCOPED_TRACE(c.spec);
    const Outcome run =
        RunOf(GpuNodes(1) + Controller("batch/v1", "Job", "j", c.spec, c.gpus_each, "fakefleet/duration: 10m"));
    EXPECT_EQ(run.Job("j").finished, c.makespan);
    EXPECT_EQ(run.Metric("jobs"), 1);
  }
}

TEST(BatchJob, BacksOffAndThenFails) {
  const Outcome run = RunOf(ScenarioYaml("pools: [{name: node, nvidia: {product: Tesla-T4}, runtime: {cdi: false}}]") +
                            Controller("batch/v1", "Job", "j", "backoffLimit: 2", 1));
  EXPECT_EQ(Count(run, PodPhase::kFailed), 3);
  EXPECT_EQ(run.Job("j").state, PodPhase::kFailed);
  EXPECT_EQ(run.Job("j").finished, 10 + 20);
}

TEST(BatchJob, EndsAtItsDeadline) {
  const Outcome run =
      RunOf(GpuNodes(1) + Controller("batch/v1", "Job", "j", "activeDeadlineSeconds: 90", 8, "fakefleet/duration: 1h"));
  EXPECT_EQ(run.Pod("j-0").reason, "DeadlineExceeded");
  EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_lost"), 0.2);
}

TEST(Deployment, WhosePodsAlwaysFailStillEnds) {
  const Outcome run =
      RunOf(ScenarioYaml("pools: [{name: node, kubelet: {topologyManagerPolicy: single-numa-node}, nvidia: {product: "
                         "Tesla-T4, count: 2, numaNodes: [[0], [1]]}}]") +
            Controller("apps/v1", "Deployment", "d", "replicas: 1", 2));
  EXPECT_EQ(Count(run, PodPhase::kFailed), 20);
  EXPECT_THAT(run.result.warnings, Contains(HasSubstr("for ever")));
}

TEST(Deployment, ReplacesAPreemptedPod) {
  const Outcome run = RunOf(GpuNodes(1) + Controller("apps/v1", "Deployment", "d", "replicas: 2", 4) + Urgent(4));
  EXPECT_EQ(Count(run, PodPhase::kFailed), 1);
  EXPECT_EQ(Count(run, PodPhase::kRunning), 2);
  EXPECT_EQ(run.Metric("last_bind_s"), 3300);
}

TEST(StatefulSet, CreatesEachPodWhenTheOneBeforeRuns) {
  const Outcome run = RunOf(GpuNodes(1) + Controller("apps/v1", "StatefulSet", "s", "replicas: 5", 4));
  EXPECT_EQ(run.pods.size(), 3);
  EXPECT_EQ(run.Pod("s-2").phase, PodPhase::kPending);
}

TEST(DaemonSet, FollowsTheNodesThatItSelects) {
  const Outcome run =
      RunOf(GpuNodes(3, "events: [{at: 0s, pool: node, label: {a: b}}, {at: 1m, node: node-1, label: {a: c}}]") +
            Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 1, "", "nodeSelector: {a: b}"));
  EXPECT_EQ(run.Pod("d-2").node, "node-2");
  EXPECT_EQ(run.Pod("d-1").finished, 60);
  EXPECT_EQ(Count(run, PodPhase::kRunning), 2);
}

TEST(DaemonSet, APodWaitsForItsOwnNode) {
  const std::string input = GpuNodes(3) +
                            PodYaml("holder", "nvidia.com/gpu: 8", "fakefleet/duration: 1h", "nodeName: node-1") +
                            Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 1);
  EXPECT_EQ(RunOf(input).Pod("d-1").bound, 3600);
  EXPECT_THAT(RunOf(input, {"until=1m"}).Pod("d-1").message,
              HasSubstr("0/3 nodes are available: 1 Insufficient nvidia.com/gpu, 2 node(s) didn't satisfy plugin(s) "
                        "[NodeAffinity]."));
}

TEST(MpiJob, CleanPodPolicyDecidesWhetherWorkersKeepTheirGpus) {
  const Outcome kept = RunOf(GpuNodes(2, "until: 3h") + MpiJob("m", 2, "cleanPodPolicy: None"));
  EXPECT_EQ(kept.Job("m").finished, 3600);
  EXPECT_EQ(kept.Metric("gpu_hours_held"), 32);
  EXPECT_THAT(kept.result.warnings, Contains(HasSubstr("keep their 16 GPUs")));
  EXPECT_EQ(RunOf(GpuNodes(2, "until: 3h") + MpiJob("m", 2)).Metric("gpu_hours_held"), 0);
}

TEST(MpiJob, ALostWorkerCostsARetryAndTheWorkSinceTheCheckpoint) {
  const Outcome run = RunOf(GpuNodes(2) + MpiJob("m", 2) + Urgent(8));
  EXPECT_EQ(run.Job("m").record.restarts, 1);
  EXPECT_EQ(run.Job("m").finished, 3300 + 1800);
  EXPECT_EQ(run.Metric("gpu_hours_lost"), 4);
  EXPECT_EQ(RunOf(GpuNodes(2) + MpiJob("m", 2, "cleanPodPolicy: All, backoffLimit: 0") + Urgent(8)).Job("m").state,
            PodPhase::kFailed);
}

TEST(MpiJob, HalfStartedJobsAreADeadlock) {
  // Each gets one node, and then waits for the other's.
  const std::string input =
      GpuNodes(2) + PodYaml("early", "nvidia.com/gpu: 8", "fakefleet/duration: 1m") + MpiJob("a", 2) +
      MpiJob("b", 2, "cleanPodPolicy: All", "priority: 5, preemptionPolicy: Never", "fakefleet/submit-at: 30s");
  EXPECT_THAT(RunOf(input).result.warnings,
              Contains(HasSubstr("deadlock: the jobs default/a (2 of 3 pods), default/b")));
  EXPECT_EQ(RunOf(input, {"policy=gang"}).Metric("jobs_completed"), 3);
}

}  // namespace
}  // namespace fakefleet

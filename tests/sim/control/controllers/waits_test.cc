#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

std::optional<double> WaitOf(const JobRow& job) {
  return job.record.wait ? std::optional(Seconds(*job.record.wait)) : std::nullopt;
}

std::string HourOn(std::string_view name, int gpus, std::string_view spec = "") {
  return PodYaml(name, fmt::format("nvidia.com/gpu: {}", gpus), "fakefleet/duration: 1h", spec);
}

std::string BatchOfHours(std::string_view spec, int gpus) {
  return Controller("batch/v1", "Job", "j", spec, gpus, "fakefleet/duration: 1h");
}

TEST(Waits, AreAllTheTimeThatAJobIsQueued) {
  const std::string sized = "workloads: [{name: j, gpus: 8, duration: 1h}], ";
  const std::string fails = "events: [{at: 10m, node: node-0, fail: 20m}]";
  const std::string placed_pod =
      "apiVersion: v1\nkind: Pod\nmetadata: {name: p, labels: {app: x}, ownerReferences: "
      "[{apiVersion: apps/v1, kind: ReplicaSet, name: j, uid: u, controller: true}]}\n"
      "spec: {nodeName: node-0, containers: [{name: main, image: app}]}\nstatus: {phase: Running}\n---\n";
  const std::string replica_set = Controller("apps/v1", "ReplicaSet", "j", "replicas: 1", 8) + placed_pod;
  const struct {
    const char* name;
    std::string input;
    const char* job;
    std::optional<double> wait;
  } cases[] = {
      {"a pod that starts at once", GpuNodes(1) + HourOn("j", 8), "j", 0},
      {"a pod behind another", GpuNodes(1) + HourOn("a", 8) + HourOn("j", 8), "j", 3600},
      {"a pod that never fits", GpuNodes(1, "until: 2h") + HourOn("j", 9), "j", 7200},
      {"a gated pod", GpuNodes(1, "until: 2h") + HourOn("j", 1, "schedulingGates: [{name: hold}]"), "j", 7200},
      {"a bare pod ends when it is preempted", GpuNodes(1) + HourOn("j", 8) + Urgent(8), "j", 0},
      {"after a preemption", GpuNodes(1, sized) + Urgent(8), "j-0", 600},
      {"after a failure", GpuNodes(1, sized + fails), "j-0", 1200},
      {"after a drain", GpuNodes(1, sized + "events: [{at: 10m, node: node-0, drain: 5m}]"), "j-0", 300},
      {"after both, and before the start", GpuNodes(1, sized + fails) + Urgent(8), "j-0", 1800},
      {"still queued at the end", GpuNodes(1, sized + "until: 15m, " + fails), "j-0", 300},
      {"a restart's cost is no wait",
       GpuNodes(1, "workloads: [{name: j, gpus: 8, duration: 1h, restartCost: 7m}], " + fails), "j-0", 1200},
      {"a training job lacks a worker", GpuNodes(2) + MpiJob("j", 2) + Urgent(8), "j", 600},
      {"completions in turn", GpuNodes(1) + BatchOfHours("parallelism: 1, completions: 3", 8), "j", 0},
      {"pods that queue together count once", GpuNodes(1) + BatchOfHours("parallelism: 3", 8), "j", 7200},
      {"a Deployment lacks a replica",
       GpuNodes(2, "until: 2h") + Controller("apps/v1", "Deployment", "j", "replicas: 2", 8) + Urgent(8), "j", 600},
      {"a suspended job", GpuNodes(1, "until: 2h") + BatchOfHours("suspend: true", 1), "j", std::nullopt},
      {"a DaemonSet",
       GpuNodes(1, "until: 2h, " + fails) + Controller("apps/v1", "DaemonSet", "j", "minReadySeconds: 0", 1), "j",
       std::nullopt},
      {"a pod that was placed", GpuNodes(1) + HourOn("j", 8, "nodeName: node-0"), "j", std::nullopt},
      {"a job whose pods were placed", GpuNodes(1, "until: 2h") + replica_set, "j", std::nullopt},
      {"the same, once it has lost one", GpuNodes(1, "until: 2h, " + fails) + replica_set, "j", 1200},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(WaitOf(RunOf(c.input).Job(c.job)), c.wait);
  }
}

TEST(Waits, MetricsLeaveOutJobsThatHaveNoneAndTheWarmup) {
  const std::string input = GpuNodes(1, "until: 5h") +
                            Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 0) +
                            HourOn("placed", 0, "nodeName: node-0") + HourOn("a", 2) + HourOn("b", 8);
  const Outcome run = RunOf(input);
  EXPECT_EQ(run.Metric("wait_mean_s"), 1800);
  EXPECT_EQ(run.Metric("wait_gpu_weighted_s"), 3600 * 8 / 10);
  EXPECT_EQ(RunOf(input, {"warmup=1m"}).result.metrics[Metric::kWaitMean], std::nullopt);
}

// With no work lost and no cost of restarting, a job is either queued or working.
TEST(Waits, AndWorkFillAJobsLifeUnderEveryDiscipline) {
  const std::string input = GpuNodes(4, R"(events: [{at: 3h, node: node-1, fail: 2h}], workloads: [
      {name: low, gpus: {1: 5, 4: 2, 16: 1}, count: 60, arrival: {load: 0.9}, duration: 2h, checkpoint: continuous},
      {name: high, gpus: {2: 3, 24: 1}, count: 15, priority: 5, arrival: {load: 0.2}, duration: 1h, checkpoint: continuous}])");
  for (const std::string policy :
       {"kube-default", "gang", "coscheduling", "fifo", "backfill", "srtf", "las", "volcano", "kueue"}) {
    SCOPED_TRACE(policy);
    const Outcome run = RunOf(input, {"policy=" + policy});
    int restarted = 0;
    for (const JobRow& job : run.jobs) {
      if (!job.finished) continue;
      restarted += job.record.restarts > 0 ? 1 : 0;
      EXPECT_NEAR(WaitOf(job).value() + (job.name.starts_with("low") ? 7200 : 3600), *job.finished - job.submitted,
                  1e-3);
    }
    EXPECT_GT(restarted, 0);
  }
}

TEST(OfferedLoad, CountsEachPodOfADaemonSetAndNoneOfASuspendedJob) {
  const Outcome run =
      RunOf(GpuNodes(4, "until: 1h") + Controller("apps/v1", "DaemonSet", "d", "minReadySeconds: 0", 2) +
            BatchOfHours("suspend: true", 8));
  EXPECT_EQ(run.Metric("offered_load"), 0.25);
}

}  // namespace
}  // namespace fakefleet

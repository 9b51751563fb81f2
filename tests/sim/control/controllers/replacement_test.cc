#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "sim/simulate.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using Times = std::vector<double>;

Outcome RealRun(const std::string& yaml, const std::string& policy = "kube-default") {
  return RunOf(yaml, {"controlPlane=real", "policy=" + policy});
}

// When the pods whose names start so were created, in order.
Times Creations(const Outcome& run, std::string_view name = "") {
  Times times;
  for (const PodRow& pod : run.pods) {
    if (pod.name.starts_with(name)) times.push_back(pod.submitted);
  }
  std::ranges::sort(times);
  return times;
}

std::string PodsOf(int gpus, std::string_view spec = "") {
  return fmt::format(
      "template: {{spec: {{containers: [{{name: pytorch, image: app, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}], "
      "{}}}}}",
      gpus, spec);
}

std::string Operated(std::string_view version, std::string_view kind, std::string_view name, std::string_view spec) {
  return fmt::format(
      "{{apiVersion: {}, kind: {}, metadata: {{name: {}, annotations: {{fakefleet/duration: 10m}}}}, "
      "spec: {{{}}}}}\n---\n",
      version, kind, name, spec);
}

std::string SetOf(std::string_view name, std::string_view job, std::string_view policy, int gpus = 8) {
  return Operated("jobset.x-k8s.io/v1alpha2", "JobSet", name,
                  fmt::format("failurePolicy: {{{}}}, replicatedJobs: [{{name: w, replicas: 2, template: {{spec: "
                              "{{{}, {}}}}}}}]",
                              policy, job, PodsOf(gpus, "restartPolicy: Never")));
}

std::string MpiOf(std::string_view version, int workers, int gpus, std::string_view run_policy = "",
                  std::string_view worker_spec = "") {
  return Operated(fmt::format("kubeflow.org/{}", version), "MPIJob", "m",
                  fmt::format("runPolicy: {{{}}}, mpiReplicaSpecs: {{Launcher: {{{}}}, Worker: {{replicas: {}, {}}}}}",
                              run_policy, PodsOf(0), workers, PodsOf(gpus, worker_spec)));
}

std::string HundredPods(std::string_view kind, std::string_view name) {
  return kind == "Job" ? Controller("batch/v1", kind, name, "parallelism: 100", 0)
                       : Controller("apps/v1", kind, name, "replicas: 100", 0);
}

constexpr std::string_view kInQueue = "labels: {kueue.x-k8s.io/queue-name: q}, ";

// The LocalQueue q. A job of higher priority may preempt.
std::string KueueOf(int gpus) {
  return fmt::format(
      "{{apiVersion: {0}, kind: ResourceFlavor, metadata: {{name: f}}}}\n---\n"
      "{{apiVersion: {0}, kind: LocalQueue, metadata: {{name: q}}, spec: {{clusterQueue: c}}}}\n---\n"
      "{{apiVersion: {0}, kind: ClusterQueue, metadata: {{name: c}}, spec: {{namespaceSelector: {{}}, preemption: "
      "{{withinClusterQueue: LowerPriority}}, resourceGroups: [{{coveredResources: [nvidia.com/gpu], flavors: [{{name: "
      "f, resources: [{{name: nvidia.com/gpu, nominalQuota: {1}}}]}}]}}]}}}}\n---\n",
      "kueue.x-k8s.io/v1beta1", gpus);
}

TEST(ControllerRate, IsSharedByTheObjectsOfOneController) {
  struct Case {
    const char* name;
    std::string objects;
    double last;
  };
  const std::string torch = Operated("kubeflow.org/v1", "PyTorchJob", "t",
                                     "pytorchReplicaSpecs: {Worker: {replicas: 100, " + PodsOf(0) + "}}");
  for (const Case& c : {
           Case{"a Deployment", HundredPods("Deployment", "a"), 3.5},
           Case{"with a ReplicaSet", HundredPods("Deployment", "a") + HundredPods("ReplicaSet", "b"), 8.5},
           Case{"beside a Job", HundredPods("Deployment", "a") + HundredPods("Job", "b"), 3.5},
           Case{"a Job and a JobSet", HundredPods("Job", "a") + SetOf("b", "parallelism: 50", "", 0), 8.5},
           Case{"mpi-operator", MpiOf("v2beta1", 59, 0), 10},
           Case{"the training operator", MpiOf("v1", 59, 0) + torch, 6.5},
       }) {
    SCOPED_TRACE(c.name);
    EXPECT_THAT(Creations(RealRun(GpuNodes(4) + c.objects)).back(), DoubleNear(c.last, 1e-3));
    EXPECT_EQ(Creations(RunOf(GpuNodes(4) + c.objects)).back(), 0);
  }
}

TEST(ControllerRate, HoldsUnderEveryPolicy) {
  for (const char* policy : {"kube-default", "gang", "coscheduling", "volcano", "backfill", "kueue"}) {
    SCOPED_TRACE(policy);
    EXPECT_THAT(RealRun(GpuNodes(8) + MpiOf("v2beta1", 59, 1), policy).Job("m").started.value(), DoubleNear(10, 1e-3));
  }
}

// The job has 60 pods, which take 10 s to create, and the nodes are full for the first 100 s.
TEST(ControllerRate, IsPaidWhileAGangWaitsForRoomButNotWhileItIsSuspended) {
  const std::string first = "workloads: [{name: first, gpus: 64, duration: 100s, priority: 9, queue: q}]";
  for (const char* policy : {"gang", "backfill", "fifo"}) {
    SCOPED_TRACE(policy);
    EXPECT_THAT(RealRun(GpuNodes(8, first) + MpiOf("v2beta1", 59, 1), policy).Job("m").started.value(),
                DoubleNear(100, 1e-3));
  }
  std::string queued = MpiOf("v2beta1", 59, 1);
  queued.insert(queued.find("annotations"), kInQueue);
  const auto start_with_quota = [&](int gpus) {
    return RealRun(GpuNodes(8, first) + KueueOf(gpus) + queued, "kueue").Job("m").started.value();
  };
  EXPECT_THAT(start_with_quota(128), DoubleNear(100, 1e-3));
  EXPECT_THAT(start_with_quota(64), DoubleNear(110, 1e-3));
}

TEST(ControllerRate, SparesJobsWithoutAManifest) {
  EXPECT_EQ(Creations(RealRun(GpuNodes(64, "workloads: [{name: w, gpus: 512, duration: 1m}]"))).back(), 0);
}

TEST(Replacement, BeginsWithTheDeletionUnlessThePodMustBeGone) {
  struct Case {
    const char *version, *kind, *spec;
    double replaced;
  };
  for (const Case& c :
       {Case{"apps/v1", "Deployment", "replicas: 1", 100}, Case{"apps/v1", "StatefulSet", "replicas: 1", 400},
        Case{"batch/v1", "Job", "completions: 1", 110}, Case{"batch/v1", "Job", "podReplacementPolicy: Failed", 410},
        Case{"batch/v1", "Job", "podFailurePolicy: {rules: []}", 410}}) {
    SCOPED_TRACE(fmt::format("{} {}", c.kind, c.spec));
    const Outcome run =
        RealRun(GpuNodes(1, "events: [{at: 100, node: node-0, drain: 60}]") +
                Controller(c.version, c.kind, "x", c.spec, 1, "", "terminationGracePeriodSeconds: 300"));
    EXPECT_THAT(Creations(run), ElementsAre(0, c.replaced));
    EXPECT_EQ(run.pods.front().finished, 400);
  }
}

TEST(Replacement, TakesAnotherNameWhileTheOldPodTerminates) {
  const auto names = [](int grace_period) {
    const Outcome run = RealRun(GpuNodes(1, "events: [{at: 100, node: node-0, drain: 60}]") +
                                Controller("batch/v1", "Job", "j", "parallelism: 2, completions: 3", 1, "",
                                           fmt::format("terminationGracePeriodSeconds: {}", grace_period)));
    std::vector<std::string> all;
    all.reserve(run.pods.size());
    for (const PodRow& pod : run.pods) all.push_back(pod.name);
    return all;
  };
  EXPECT_THAT(names(300), testing::UnorderedElementsAre("j-0", "j-1", "j-3", "j-4"));
  EXPECT_THAT(names(5), testing::UnorderedElementsAre("j-0", "j-1", "j-0", "j-1"));
}

TEST(Replacement, StandsInASnapshotBesideThePodThatTerminates) {
  const Scenario scenario = ScenarioOf(GpuNodes(2, "events: [{at: 100, node: node-0, drain: 1h}]") +
                                           Controller("apps/v1", "Deployment", "d", "replicas: 2", 8),
                                       {"controlPlane=real"});
  EXPECT_EQ(SnapshotAt(scenario, SimTime{std::chrono::seconds{129}}).pods.size(), 3);
  EXPECT_EQ(SnapshotAt(scenario, SimTime{std::chrono::seconds{131}}).pods.size(), 2);
}

TEST(Replacement, ThatADumpAlreadyHoldsIsNotMadeAgain) {
  const auto owned = [](std::string_view name, std::string_view metadata) {
    return fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {}, ownerReferences: [{{apiVersion: apps/v1, kind: ReplicaSet, "
        "name: r, uid: u, controller: true}}], {}}}, spec: {{nodeName: node-0, containers: [{{name: c, image: "
        "i}}]}}}}\n---\n",
        name, metadata);
  };
  const Outcome run = RealRun(GpuNodes(1) + Controller("apps/v1", "ReplicaSet", "r", "replicas: 1", 0) +
                              owned("r-old", "deletionTimestamp: '2025-01-01T00:00:00Z'") + owned("r-new", ""));
  EXPECT_EQ(run.pods.size(), 2);
  EXPECT_EQ(run.Pod("r-new").phase, PodPhase::kRunning);
}

TEST(Replacement, OfAnOrderedStatefulSetGoesInOrder) {
  const Outcome run = RunOf(GpuNodes(1, "events: [{at: 100, node: node-0, fail: 50}]") +
                            Controller("apps/v1", "StatefulSet", "s", "replicas: 3, minReadySeconds: 20", 1));
  EXPECT_THAT(Creations(run), ElementsAre(0, 20, 40, 100, 170, 190));
}

// Each pod misses its deadline after 10 s, and has no grace period.
TEST(JobBackoff, DoublesToTenMinutes) {
  const Outcome run = RealRun(GpuNodes(1) + Controller("batch/v1", "Job", "j", "backoffLimit: 8", 1, "",
                                                       "activeDeadlineSeconds: 10, terminationGracePeriodSeconds: 0"));
  EXPECT_THAT(Creations(run), ElementsAre(0, 20, 50, 100, 190, 360, 690, 1300, 1910));
  EXPECT_EQ(run.Job("j").state, PodPhase::kFailed);
  EXPECT_EQ(run.Pod("j-0").reason, "DeadlineExceeded");
}

// Four of the eight pods are lost at 90 s, which makes a backoff of 80 s. The others succeed at 100 s.
TEST(JobBackoff, EndsWithASuccess) {
  const Outcome run =
      RealRun(GpuNodes(2, "events: [{at: 90, node: node-0, drain: 1}]") +
              Controller("batch/v1", "Job", "j", "parallelism: 8, completions: 8", 2, "fakefleet/duration: 100s"));
  EXPECT_THAT(Creations(run), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 100, 100, 100, 100));
}

// Both containers restart at 600, 610 and 630 s.
TEST(JobBackoff, SumsTheRestartsOfAllPods) {
  const std::string crashes =
      "events: [{at: 600, node: node-0, xid: {gpu: 0, code: 79}}, {at: 600, node: node-1, xid: {gpu: 0, code: 79}}]";
  const Outcome run = RunOf(GpuNodes(2, crashes) + "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {" +
                            "parallelism: 2, " + PodsOf(8, "restartPolicy: OnFailure") + "}}");
  EXPECT_EQ(run.Job("j").finished, 630);
}

// One pod runs at a time. The second is lost after the first has succeeded.
TEST(WorkQueueJob, ReplacesNothingAfterASuccess) {
  const auto run = [](std::string_view spec) {
    return RunOf(GpuNodes(1, "events: [{at: 150, node: node-0, fail: 1}]") +
                 Controller("batch/v1", "Job", "j", spec, 8, "fakefleet/duration: 100s"));
  };
  EXPECT_EQ(run("parallelism: 2").Job("j").state, PodPhase::kSucceeded);
  EXPECT_EQ(run("parallelism: 2").Job("j").finished, 150);
  EXPECT_EQ(run("parallelism: 2, completions: 2").Job("j").finished, 251);
}

TEST(JobSetRestart, FollowsTheFailureOfOneOfItsJobs) {
  struct Case {
    const char *job, *policy;
    PodPhase state;
    std::size_t pods;
  };
  using enum PodPhase;
  for (const Case& c : {
           Case{"backoffLimit: 1", "maxRestarts: 0", kSucceeded, 3},
           Case{"backoffLimit: 0", "maxRestarts: 0", kFailed, 2},
           Case{"backoffLimit: 0", "maxRestarts: 1", kSucceeded, 4},
           Case{"backoffLimit: 0", "maxRestarts: 1, rules: [{name: r, action: FailJobSet}]", kFailed, 2},
           Case{"backoffLimit: 0", "rules: [{name: r, action: RestartJobSetAndIgnoreMaxRestarts}]", kSucceeded, 4},
           Case{"backoffLimit: 0",
                "maxRestarts: 1, rules: [{name: r, action: FailJobSet, onJobFailureReasons: [PodFailurePolicy]}]",
                kSucceeded, 4},
           Case{"podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: DisruptionTarget}]}]}",
                "maxRestarts: 1", kSucceeded, 4},
           Case{"activeDeadlineSeconds: 50", "maxRestarts: 1", kFailed, 4},
       }) {
    SCOPED_TRACE(fmt::format("{}; {}", c.job, c.policy));
    const Outcome run = RunOf(GpuNodes(2, "events: [{at: 120, node: node-0, fail: 1}]") + SetOf("s", c.job, c.policy));
    EXPECT_EQ(run.Job("s").state, c.state);
    EXPECT_EQ(run.pods.size(), c.pods);
  }
}

TEST(BackoffLimit, CountsTheFailuresThatADumpShows) {
  const auto state = [](int failed) {
    return RunOf(GpuNodes(1, "until: 1h, events: [{at: 1m, node: node-0, fail: 2m}]") +
                 fmt::format("{{apiVersion: batch/v1, kind: Job, metadata: {{name: j}}, spec: {{backoffLimit: 2, {}}}, "
                             "status: {{failed: {}}}}}\n",
                             PodsOf(1, "restartPolicy: Never"), failed))
        .Job("j")
        .state;
  };
  EXPECT_EQ(state(1), PodPhase::kRunning);
  EXPECT_EQ(state(2), PodPhase::kFailed);
}

// The dump was taken at 11:00.
TEST(Deadline, OfADumpRunsFromTheStartTime) {
  const auto pod = [](std::string_view name, std::string_view time, std::string_view spec,
                      std::string_view owner = "") {
    return fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {}, ownerReferences: [{}]}}, spec: {{nodeName: node-0, "
        "containers: [{{name: c, image: i}}], {}}}, status: {{phase: Running, startTime: "
        "'2025-01-01T{}:00Z'}}}}\n---\n",
        name, owner, spec, time);
  };
  const auto job = [](std::string_view name, std::string_view status) {
    return fmt::format(
        "{{apiVersion: batch/v1, kind: Job, metadata: {{name: {}}}, spec: {{activeDeadlineSeconds: 2000, {}}}, "
        "status: {{{}}}}}\n---\n",
        name, PodsOf(1, "restartPolicy: Never"), status);
  };
  const Outcome run = RunOf(
      GpuNodes(1) + pod("new", "11:00", "") + pod("old", "10:00", "activeDeadlineSeconds: 4000") +
      pod("overdue", "10:00", "activeDeadlineSeconds: 60") + job("j", "startTime: '2025-01-01T10:30:00Z'") +
      job("k", "") + pod("k-x", "10:40", "", "{apiVersion: batch/v1, kind: Job, name: k, uid: u, controller: true}"));
  EXPECT_EQ(run.Pod("old").finished, 400);
  EXPECT_EQ(run.Pod("overdue").finished, 1e-6);
  EXPECT_EQ(run.Job("j").finished, 200);
  EXPECT_EQ(run.Job("k").finished, 800);
}

// The queue is taken from 0 to 1000 s, and again from 1200 to 2200 s.
TEST(Deadline, StartsAfreshWheneverKueueResumesTheJob) {
  const auto run = [](std::string_view duration) {
    std::string job = Controller("batch/v1", "Job", "j", "suspend: true, activeDeadlineSeconds: 500", 8,
                                 fmt::format("fakefleet/duration: {}", duration));
    job.insert(job.find("annotations"), kInQueue);
    const std::string others =
        "workloads: [{name: w, gpus: 8, count: 2, arrival: {every: 1200s}, duration: 1000s, priority: 9, queue: q}]";
    return RunOf(GpuNodes(1, others) + KueueOf(8) + job, {"policy=kueue"}).Job("j");
  };
  EXPECT_EQ(run("100s").finished, 1100);
  EXPECT_EQ(run("400s").state, PodPhase::kSucceeded);
  EXPECT_EQ(run("1h").state, PodPhase::kFailed);
  EXPECT_EQ(run("1h").finished, 2700);
}

TEST(MpiJobV1, HasALauncherThatAsksForWhatItsInitContainerNeeds) {
  const auto starts = [](std::string_view memory, std::string_view init_containers) {
    const std::string node = fmt::format(
        "{{apiVersion: v1, kind: Node, metadata: {{name: n1}}, status: {{allocatable: {{cpu: 1, memory: {}, pods: "
        "9}}}}}}\n---\n",
        memory);
    const std::string spec = fmt::format("mpiReplicaSpecs: {{Launcher: {{{}}}}}", PodsOf(0, init_containers));
    return RunOf(node + Operated("kubeflow.org/v1", "MPIJob", "m", spec)).Job("m").started.has_value();
  };
  const std::string own = "initContainers: [{name: own, image: i, resources: {requests: {memory: ";
  EXPECT_TRUE(starts("512Mi", ""));
  EXPECT_FALSE(starts("511Mi", ""));
  EXPECT_FALSE(starts("511Mi", own + "1Mi}}}]"));
  EXPECT_FALSE(starts("512Mi", own + "1Gi}}}]"));
}

TEST(MpiJobV1, KeepsItsWorkersAfterAFailedPodButNotAfterItsDeadline) {
  const Outcome late = RunOf(GpuNodes(2) + MpiOf("v1", 2, 8, "activeDeadlineSeconds: 60"));
  EXPECT_EQ(late.Job("m").state, PodPhase::kFailed);
  EXPECT_EQ(late.Pod("m-worker-0").finished, 60);
  const Outcome failed = RunOf(GpuNodes(2) + MpiOf("v1", 2, 8, "", "activeDeadlineSeconds: 60"));
  EXPECT_EQ(failed.Job("m").state, PodPhase::kFailed);
  EXPECT_EQ(failed.Job("m").finished, 60);
}

TEST(ControllerRules, HoldBesideGangsPreemptionAndFaults) {
  constexpr std::array kPolicies{"kube-default", "gang", "coscheduling", "volcano", "srtf", "backfill", "kueue"};
  std::mt19937 random(15);
  for (std::size_t trial = 0; trial < 4 * kPolicies.size(); ++trial) {
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    const int replicas = 1 + below(40);
    const std::string grace = fmt::format("terminationGracePeriodSeconds: {}", below(400));
    const int dies = 1 + below(600), returns = dies + 200;
    std::string yaml = GpuNodes(
        8, fmt::format("seed: {}, until: 2h, faults: {{gpuMtbf: 20h, repair: 5m}}, events: [{{at: {}, node: node-0, "
                       "drain: 100}}, {{at: {}, node: node-1, fail: 200}}]",
                       trial, below(600), dies));
    yaml += Controller("apps/v1", "Deployment", "d", fmt::format("replicas: {}", replicas), 1, "", grace);
    yaml += Controller("apps/v1", "StatefulSet", "o", "replicas: 4, minReadySeconds: 5", 1, "", grace);
    yaml += Controller("batch/v1", "Job", "q", "parallelism: 35, backoffLimit: 50", 1, "fakefleet/duration: 5m", grace);
    yaml += Controller("batch/v1", "Job", "l", "backoffLimit: 2", 2, "", "activeDeadlineSeconds: 200");
    yaml += SetOf("s", fmt::format("parallelism: 2, backoffLimit: {}", below(2)), "maxRestarts: 3", 4);
    yaml += MpiOf(trial % 2 == 0 ? "v1" : "v2beta1", 12, 1, "cleanPodPolicy: All");
    yaml += PodYaml("urgent", "nvidia.com/gpu: 8", "fakefleet/submit-at: 200s, fakefleet/duration: 1m", "priority: 9");
    SCOPED_TRACE(yaml);
    const Outcome run = RealRun(yaml, kPolicies.at(trial % kPolicies.size()));

    // A Deployment ends with its replicas, and no two pods of one name ever exist at once.
    const auto is_kept = [](const PodRow& pod) { return pod.job == "d" && !pod.finished && pod.reason != "GpuFailed"; };
    EXPECT_EQ(std::ranges::count_if(run.pods, is_kept), replicas);
    std::map<std::string, double> gone;
    for (const PodRow& pod : run.pods) {
      EXPECT_GE(pod.submitted, std::exchange(gone[pod.name], pod.finished.value_or(1e9))) << pod.name;
      if (pod.job != "l" || !pod.bound) continue;
      // It is the kubelet that enforces the deadline, so on a dead node the pod stays until the node returns.
      const double due = *pod.bound + 200;
      const bool is_unwatched = pod.node == "node-1" && dies <= due && due < returns;
      EXPECT_LE(pod.finished.value_or(7200), is_unwatched ? returns : due + 30 + 1e-6);
    }
  }
}

}  // namespace
}  // namespace fakefleet

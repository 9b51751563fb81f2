#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "scenarios/sized/gpu_jobs.h"
#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

std::string Template(const std::string& spec = "", const std::string& metadata = "labels: {app: a}") {
  return "template: {metadata: {" + metadata + "}, spec: {containers: [{name: pytorch, image: i}], " + spec + "}}";
}

std::string Of(const std::string& version, const std::string& kind, const std::string& spec,
               const std::string& metadata = "name: j", const std::string& status = "") {
  return Object(version, kind, "metadata: {" + metadata + "}, spec: {" + spec + "}, status: {" + status + "}");
}

std::string App(const std::string& kind, const std::string& spec, const std::string& metadata = "name: j") {
  return Of("apps/v1", kind, "selector: {matchLabels: {app: a}}, " + Template() + ", " + spec, metadata);
}

std::string Job(const std::string& spec, const std::string& metadata = "name: j", const std::string& status = "") {
  return Of("batch/v1", "Job", Template("restartPolicy: Never") + ", " + spec, metadata, status);
}

std::string PyTorch(const std::string& replicas, const std::string& spec = "") {
  return Of("kubeflow.org/v1", "PyTorchJob", "pytorchReplicaSpecs: {" + replicas + "}, " + spec);
}

std::string Volcano(const std::string& spec = "") {
  return Of("batch.volcano.sh/v1alpha1", "Job",
            "tasks: [{name: ps, replicas: 1, " + Template() + "}, {replicas: 3, minAvailable: 2, " + Template() +
                "}], " + spec);
}

std::string JobSet(const std::string& spec = "") {
  return Of(
      "jobset.x-k8s.io/v1alpha2", "JobSet",
      "replicatedJobs: [{name: w, replicas: 2, template: {spec: {parallelism: 3, " + Template() + "}}}], " + spec);
}

std::string Owned(const std::string& name, const std::string& version, const std::string& kind,
                  const std::string& owner) {
  return fmt::format("name: {}, ownerReferences: [{{apiVersion: {}, kind: {}, name: {}, uid: u, controller: true}}]",
                     name, version, kind, owner);
}

std::string WithWorkloads(const std::string& workloads) {
  return "{apiVersion: fakefleet/v1, kind: Scenario, spec: {pools: [{name: a, resources: {nvidia.com/gpu: 4}}, "
         "{name: b, preset: dgx-h100}], workloads: [" +
         workloads + "]}}\n";
}

Workload First(const std::string& text) { return LoadText(text, {.strict = true}).scenario.workloads.at(0); }

// SUFFIX*REPLICAS of each role.
Texts Roles(const JobTemplate& job) {
  Texts roles;
  for (const Role& role : job.roles) roles.push_back(fmt::format("{}*{}", role.suffix, role.replicas));
  return roles;
}

// Each workload by name, and an adopted one with OWNER-KIND ROLE.REPLICA.
Texts Places(const std::string& text) {
  Texts places;
  for (const Workload& read : LoadText(text).scenario.workloads) {
    const auto& place = read.adoption;
    places.push_back(place ? fmt::format("{} {} {}.{}", read.name, place->owner->kind, place->role, place->replica)
                           : read.name);
  }
  std::ranges::sort(places);
  return places;
}

TEST(Workloads, EachKindHasItsGroupsAndRoles) {
  struct Case {
    std::string text;
    std::optional<Groups> groups;
    Texts roles;
  };
  const std::vector<Case> cases = {
      {Job(""), Groups{.completions = 1, .work_queue = WorkQueue::kOpen}, {"*1"}},
      {Job("parallelism: 5, completions: 3"), Groups{.at_once = 3, .completions = 3}, {"*1"}},
      {App("Deployment", "replicas: 4"), Groups{.at_once = 4}, {"*1"}},
      {App("ReplicaSet", ""), Groups{}, {"*1"}},
      {App("StatefulSet", "minReadySeconds: 60"), Groups{.in_order = 1min}, {"*1"}},
      {App("StatefulSet", "podManagementPolicy: Parallel"), Groups{}, {"*1"}},
      {Of("v1", "ReplicationController", Template() + ", replicas: 2"), Groups{.at_once = 2}, {"*1"}},
      {App("DaemonSet", ""), Groups{.one_per_node = true}, {"*1"}},
      {PyTorch("worker: {replicas: 3, " + Template() + "}, Master: {" + Template() + "}"),
       std::nullopt,
       {"-master*1", "-worker*3"}},
      {Volcano(), std::nullopt, {"-ps*1", "-default1*3"}},
      {JobSet(), std::nullopt, {"-w-0*3", "-w-1*3"}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.text);
    const Workload read = First(c.text);
    EXPECT_TRUE(read.job->has_controller);
    EXPECT_EQ(read.job->groups, c.groups);
    EXPECT_EQ(Roles(*read.job), c.roles);
  }
}

TEST(Workloads, FillInTheirControllersDefaults) {
  EXPECT_EQ(First(Job("parallelism: 4")).job->completions(), 4U);
  EXPECT_EQ(First(Job("")).job->retries.limit, 6U);
  EXPECT_EQ(First(Job("activeDeadlineSeconds: 60")).job->deadline, 1min);
  EXPECT_EQ(First(Job("")).job->roles[0].pod->labels.at("job-name"), "j");
  EXPECT_EQ(First(App("Deployment", "")).job->roles[0].pod->siblings,
            (LabelSelector{{{"app", SelectorOperator::kIn, {"a"}}}}));
  EXPECT_EQ(First(Volcano()).job->gang.min_members, 3U);
  EXPECT_EQ(First(Volcano()).job->roles[0].pod->scheduler_name, "volcano");
  EXPECT_EQ(First(JobSet("failurePolicy: {maxRestarts: 2}")).job->retries.limit, 2U);
  EXPECT_EQ(First(PyTorch("Worker: {restartPolicy: Never, " + Template() + "}")).job->retries.limit, 0U);
  EXPECT_THAT(First(App("DaemonSet", "")).job->roles[0].pod->tolerations,
              Contains(Toleration{"node.kubernetes.io/unschedulable", "", true, TaintEffect::kNoSchedule}));
}

TEST(Workloads, AQueueResumesASuspendedJob) {
  EXPECT_TRUE(First(Job("suspend: true")).job->suspended);
  const Workload queued = First(Job("suspend: true", "name: j, labels: {kueue.x-k8s.io/queue-name: q}"));
  EXPECT_FALSE(queued.job->suspended);
  EXPECT_EQ(queued.job->queue, "q");
  EXPECT_EQ(First(Volcano()).job->queue, "default");
  EXPECT_EQ(First(Volcano("queue: v")).job->queue, "v");
}

TEST(Workloads, RefuseWhatAClusterRefuses) {
  ExpectOneError(Of("apps/v1", "Deployment", Template()), "spec.selector");
  ExpectOneError(App("Deployment", "selector: {}"), "spec.selector");
  ExpectOneError(App("Deployment", "selector: {matchLabels: {app: b}}"), "spec.template.metadata.labels");
  ExpectOneError(App("Deployment", Template("restartPolicy: Never")), "spec.template.spec.restartPolicy");
  ExpectOneError(App("Deployment", "replicas: -1"), "spec.replicas");
  ExpectOneError(Job(Template()), "spec.template.spec.restartPolicy");
  ExpectOneError(Of("batch/v1", "Job", ""), "spec.template");
  ExpectOneError(Job("completionMode: Indexed, parallelism: 2"), "spec.completions");
  ExpectOneError(Job("completionMode: Indexed", "name: a.b"), "metadata.name");
  ExpectOneError(Job("completionMode: Indexed, completions: 11", "name: " + std::string(61, 'a')), "metadata.name");
  ExpectOneError(App("StatefulSet", "", "name: a.b"), "metadata.name");
  ExpectOneError(Job("selector: {matchLabels: {app: a}}"), "spec.selector");
  ExpectOneError(Job("manualSelector: true"), "spec.selector");
  ExpectOneError(Job("manualSelector: true, selector: {matchLabels: {app: b}}"), "spec.template.metadata.labels");
  ExpectOneError(Job("podReplacementPolicy: Never"), "spec.podReplacementPolicy");
  ExpectOneError(Job("podReplacementPolicy: TerminatingOrFailed, podFailurePolicy: {rules: []}"),
                 "spec.podReplacementPolicy");
  ExpectOneError(App("Deployment", Template("activeDeadlineSeconds: 5")), "spec.template.spec.activeDeadlineSeconds");
  ExpectOneError(PyTorch("Master: {replicas: 2, " + Template() + "}"), "spec.pytorchReplicaSpecs.Master.replicas");
  ExpectOneError(PyTorch("Chief: {}"), "spec.pytorchReplicaSpecs.Chief");
  ExpectOneError(Volcano("minAvailable: 5"), "spec.minAvailable");
  ExpectOneError(Job("", "name: j, annotations: {fakefleet/profile: none}"), "metadata.annotations[fakefleet/profile]");
  ExpectOneError(WithWorkloads("{name: w, gpus: {1: 0}}"), "spec.workloads[0].gpus");
  ExpectOneError(WithWorkloads("{name: w, gpus: {big: 1}}"), "spec.workloads[0].gpus.big");
}

TEST(Workloads, SayWhatIsNotModelled) {
  EXPECT_THAT(LoadText(Volcano("minSuccess: 1")).warnings, testing::Contains(HasSubstr("minSuccess is not")));
  EXPECT_THAT(LoadText(PodWith("", "name: p, labels: {scheduling.x-k8s.io/pod-group: g}")).warnings,
              ElementsAre(HasSubstr("the policy is coscheduling"), HasSubstr("PodGroup is not in the input")));
}

TEST(Workloads, TheObjectsAnnotationsWinOverItsTemplates) {
  const Workload read =
      First(Job(Template("restartPolicy: Never", "annotations: {fakefleet/estimate: 1h, fakefleet/checkpoint: 5m}"),
                "name: j, annotations: {fakefleet/checkpoint: continuous, fakefleet/profile: resnet50}"));
  EXPECT_EQ(read.checkpoint, Duration{});
  EXPECT_EQ(read.estimate.value_or(Estimate{}).time, 1h);
  EXPECT_NE(read.profile, nullptr);
}

TEST(PodGroups, GiveTheirRulesToPodsThatCameFirst) {
  const Workload labelled =
      First(PodWith("", "name: p, labels: {scheduling.x-k8s.io/pod-group: j}") +
            Of("scheduling.x-k8s.io/v1alpha1", "PodGroup", "minMember: 3, scheduleTimeoutSeconds: 9"));
  EXPECT_EQ(labelled.job->gang.group, "j");
  EXPECT_EQ(labelled.job->gang.min_members, 3U);
  EXPECT_EQ(labelled.job->gang.permit_timeout, 9s);
  const Workload annotated =
      First(Job(Template("restartPolicy: Never", "annotations: {scheduling.k8s.io/group-name: j}")) +
            Of("scheduling.volcano.sh/v1beta1", "PodGroup", "minMember: 2, queue: q"));
  EXPECT_EQ(annotated.job->gang.min_members, 2U);
  EXPECT_EQ(annotated.job->queue, "q");
}

TEST(Adoption, FollowsChainsInAnyOrder) {
  Texts objects = {App("Deployment", "replicas: 2"),
                   App("ReplicaSet", "", Owned("j-h", "apps/v1", "Deployment", "j")),
                   PodWith("", Owned("j-h-x", "apps/v1", "ReplicaSet", "j-h")),
                   JobSet(),
                   Job("", Owned("j-w-1", "jobset.x-k8s.io/v1alpha2", "JobSet", "j")),
                   PodWith("", Owned("j-w-1-2-x", "batch/v1", "Job", "j-w-1")),
                   PodWith("", Owned("orphan", "batch/v1", "Job", "gone"))};
  std::seed_seq seed{4};
  std::mt19937 random(seed);
  for (int round = 0; round < 20; ++round) {
    std::ranges::shuffle(objects, random);
    EXPECT_THAT(Places(fmt::to_string(fmt::join(objects, ""))),
                ElementsAre("j", "j", "j-h-x Deployment 0.0", "j-w-1-2-x JobSet 1.2", "orphan"));
  }
}

TEST(Adoption, BridgesAReplicaSetThatWasLeftOut) {
  EXPECT_THAT(Places(App("Deployment", "") +
                     PodWith("", Owned("j-h-x", "apps/v1", "ReplicaSet", "j-h") + ", labels: {pod-template-hash: h}")),
              ElementsAre("j", "j-h-x Deployment 0.0"));
}

TEST(Adoption, LeavesAnotherOwnersPodsAlone) {
  EXPECT_THAT(Places(Job("", "name: j, uid: other") + PodWith("", Owned("p", "batch/v1", "Job", "j"))),
              ElementsAre("j", "p"));
}

TEST(Adoption, GivesNamedPlacesFirstAndNoneTwice) {
  std::string text = PyTorch("Worker: {replicas: 2, " + Template() + "}");
  for (const char* name : {"x", "j-worker-0", "z"})
    text += PodWith("", Owned(name, "kubeflow.org/v1", "PyTorchJob", "j"));
  EXPECT_THAT(Places(text), ElementsAre("j", "j-worker-0 PyTorchJob 0.0", "x PyTorchJob 0.1", "z"));
}

TEST(Adoption, KeepsWhatAJobHasDone) {
  EXPECT_EQ(First(Job("", "name: j", "conditions: [{type: Complete, status: 'True'}]")).history.finished,
            PodPhase::kSucceeded);
  EXPECT_EQ(First(Job("", "name: j", "conditions: [{type: Failed, status: 'False'}]")).history.finished, std::nullopt);
  // Of three successes, one is still there to be counted.
  const std::string done = PodWith("", Owned("p", "batch/v1", "Job", "j"), "phase: Succeeded");
  EXPECT_EQ(First(Job("completions: 5", "name: j", "succeeded: 3") + done).job->completions(), 3U);
}

TEST(GpuJobs, AreSplitForTheLargestNode) {
  const Workload read = First(WithWorkloads(
      "{name: w, gpus: {8: 3, 64: 1, 2: 0}, queue: q, priority: 7, restartCost: 2m, estimate: {factor: 3}}"));
  ASSERT_EQ(read.mix.size(), 2U);
  EXPECT_FALSE(read.mix[0].job->has_controller);
  EXPECT_EQ(read.mix[0].weight, 3);
  EXPECT_THAT(Roles(*read.mix[1].job), ElementsAre("*8"));
  EXPECT_EQ(read.mix[1].job->queue, "q");
  EXPECT_EQ(read.mix[1].job->roles[0].pod->priority, 7);
  EXPECT_EQ(read.restart_cost, 2min);
  EXPECT_EQ(read.estimate.value_or(Estimate{}).factor, 3);
}

TEST(GpuJobs, KeepEveryGpuInTheFewestEvenPods) {
  for (std::int64_t per_node = 1; per_node <= 9; ++per_node) {
    for (std::int64_t gpus = 1; gpus <= 70; ++gpus) {
      std::vector<std::int64_t> sizes;
      for (const Role& role : SplitIntoPods({}, gpus, per_node).job.roles) {
        sizes.insert(sizes.end(), role.replicas, AmountOf(TotalRequests(*role.pod), kNvidiaGpu).value);
      }
      EXPECT_EQ(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}), gpus);
      EXPECT_LT((std::ssize(sizes) - 1) * per_node, gpus);
      EXPECT_LE(sizes.front(), std::min(per_node, sizes.back() + 1));
    }
  }
}

}  // namespace
}  // namespace fakefleet::manifests

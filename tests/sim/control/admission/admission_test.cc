#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "sim/explain.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

std::string Quota(std::string_view hard, std::string_view spec = "", std::string_view status = "") {
  return fmt::format(
      "apiVersion: v1\nkind: ResourceQuota\nmetadata: {{name: q}}\nspec: {{hard: {{{}}}, {}}}\nstatus: {{{}}}\n---\n",
      hard, spec, status);
}
std::string GpuQuota(int gpus) { return Quota(fmt::format("requests.nvidia.com/gpu: {}", gpus)); }

std::string Limits(std::string_view item) {
  return fmt::format("apiVersion: v1\nkind: LimitRange\nmetadata: {{name: l}}\nspec: {{limits: [{{{}}}]}}\n---\n",
                     item);
}

std::string Asking(std::string_view resources, std::string_view spec = "", std::string_view name = "p") {
  return fmt::format(
      "apiVersion: v1\nkind: Pod\nmetadata: {{name: {}}}\n"
      "spec: {{containers: [{{name: main, image: app, resources: {{{}}}}}], {}}}\n---\n",
      name, resources, spec);
}

std::string DumpedPod(std::string_view phase) {
  std::string yaml = Asking("limits: {nvidia.com/gpu: 4}", "nodeName: node-0", "old");
  return yaml.insert(yaml.rfind("---"), fmt::format("status: {{phase: {}}}\n", phase));
}

// The dump is an hour past its deletionTimestamp.
std::string OverduePod() {
  return "{apiVersion: v1, kind: Pod, metadata: {name: old, deletionTimestamp: '2025-01-01T00:00:00Z', "
         "deletionGracePeriodSeconds: 30}, spec: {nodeName: node-0, containers: [{name: c, image: i, resources: "
         "{limits: {nvidia.com/gpu: 4}}}]}, status: {phase: Running, conditions: [{type: Ready, status: 'False', "
         "lastTransitionTime: '2025-01-01T01:00:00Z'}]}}\n---\n";
}

std::string HourJob(std::string_view name, int gpus, std::string_view spec = "parallelism: 1") {
  return Controller("batch/v1", "Job", name, spec, gpus, "fakefleet/duration: 1h");
}

std::vector<std::string> Refusals(const Outcome& run) {
  std::vector<std::string> messages;
  for (const EventRecord& event : run.events) {
    if (event.reason == "FailedCreate") messages.push_back(event.message);
  }
  return messages;
}

TEST(ApiAdmission, RefusesInTheApiServersWords) {
  const std::string gpu = "limits: {nvidia.com/gpu: 2}";
  const std::string over = "exceeded quota: q, requested: ";
  const auto used = [](int gpus) {
    return fmt::format("requests.nvidia.com/gpu=2, used: requests.nvidia.com/gpu={}, limited", gpus);
  };
  const struct {
    const char* name;
    std::string input, refusal;
  } cases[] = {
      {"an exact fit", GpuQuota(2) + Asking(gpu), ""},
      {"one short", GpuQuota(1) + Asking(gpu), R"(pods "p" is forbidden: )" + over + used(0)},
      {"a key without its prefix", Quota("nvidia.com/gpu: 1") + Asking(gpu), ""},
      {"a dump's pod counts wherever it is listed", GpuQuota(5) + Asking(gpu) + DumpedPod("Running"), used(4)},
      {"and is never refused", GpuQuota(1) + DumpedPod("Running") + Asking(""), ""},
      {"an ended pod holds no GPU", GpuQuota(2) + DumpedPod("Succeeded") + Asking(gpu), ""},
      {"but is an object", Quota("count/pods: 1") + DumpedPod("Failed") + Asking(gpu), over + "count/pods=1"},
      {"the cluster's word counts, and its pods only once",
       Quota("requests.nvidia.com/gpu: 8", "", "used: {requests.nvidia.com/gpu: 7}") + DumpedPod("Running") +
           Asking(gpu),
       used(7)},
      {"also where it is less than its pods use",
       Quota("requests.nvidia.com/gpu: 4", "", "used: {requests.nvidia.com/gpu: 2}") + DumpedPod("Running") +
           Asking(gpu),
       ""},
      {"a pod that is stuck terminating holds no GPU", GpuQuota(4) + OverduePod() + Asking(gpu), ""},
      {"canonical quantities", Quota("cpu: 1000") + Asking("requests: {cpu: 1000.5}"),
       "cpu=1000500m, used: cpu=0, limited: cpu=1k"},
      {"overhead", Quota("limits.cpu: 2") + Asking("limits: {cpu: 2}", "overhead: {cpu: 1}"), over + "limits.cpu=3"},
      {"unstated", Quota("limits.cpu: 9, memory: 1Gi") + Asking("requests: {cpu: 1}"),
       "failed quota: q: must specify limits.cpu for: main; memory for: main"},
      {"a default states it", Quota("limits.cpu: 9") + Limits("type: Container, max: {cpu: 8}") + Asking(""), ""},
      {"pod-level requests", Quota("cpu: 3") + Asking("", "resources: {limits: {cpu: 4}}"), over + "cpu=4"},
      {"GPUs leave a pod BestEffort", Quota("pods: 0", "scopes: [BestEffort]") + Asking(gpu), over + "pods=1"},
      {"out of scope", Quota("pods: 0", "scopes: [Terminating]") + Asking(gpu), ""},
      {"NotIn holds with no class",
       Quota("pods: 0",
             "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [a]}]}") +
           Asking(gpu),
       over},
      {"a max on GPUs is their default", GpuQuota(1) + Limits("type: Container, max: {nvidia.com/gpu: 2}") + Asking(""),
       used(0)},
      {"a request above its default limit",
       Limits("type: Container, default: {cpu: 8}") + Asking("requests: {cpu: 12}"),
       R"(Pod "p" is invalid: spec.containers[0].resources.requests: Invalid value: "12": must be less than or equal )"
       "to cpu limit of 8"},
      {"bounds come before the quota",
       GpuQuota(0) + Limits("type: Pod, max: {nvidia.com/gpu: 1, cpu: 4}") + Asking(gpu),
       "[maximum cpu usage per Pod is 4.  No limit is specified, maximum nvidia.com/gpu usage per Pod is 1, but limit "
       "is 2]"},
      {"a ratio",
       Limits("type: Container, maxLimitRequestRatio: {cpu: 1.5}") + Asking("requests: {cpu: 1}, limits: {cpu: 2}"),
       "cpu max limit to request ratio per Container is 1500m, but provided ratio is 2.000000"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(GpuNodes(1) + c.input);
    const auto rows = std::ranges::count_if(run.pods, [](const PodRow& pod) { return pod.name == "p"; });
    EXPECT_EQ(rows, c.refusal.empty() ? 1 : 0);
    if (c.refusal.empty()) {
      EXPECT_THAT(Refusals(run), testing::IsEmpty());
    } else {
      EXPECT_THAT(Refusals(run), testing::ElementsAre(HasSubstr(c.refusal)));
    }
  }
}

TEST(ApiAdmission, BadObjectsGetTheirFieldPaths) {
  const std::pair<std::string, const char*> cases[] = {
      {Quota("gpu: 1"), "spec.hard.gpu"},
      {Quota("requests.nvidia.com/gpu: 1.5"), "must be an integer"},
      {Limits("type: Container, min: {cpu: 1}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 4}"), "Ratio.cpu"},
      {Quota("cpu: 1", "scopes: [BestEffort]"), "spec.scopes"},
      {Quota("pods: 1", "scopes: [Terminating, NotTerminating]"), "conflicting scopes"},
      {Quota("pods: 1", "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In}]}"), ".values"},
      {Limits("type: Container, min: {cpu: 2}, max: {cpu: 1}"), "spec.limits[0].min.cpu"},
      {Limits("type: Pod, default: {cpu: 2}"), "spec.limits[0].default"},
      {Asking("", "resources: {limits: {nvidia.com/gpu: 1}}"), "spec.resources.limits[nvidia.com/gpu]"},
      {Asking("requests: {cpu: 2}", "resources: {requests: {cpu: 1}}"), "spec.resources.requests.cpu"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { ScenarioOf(GpuNodes(1) + c.first); },
                testing::ThrowsMessage<std::exception>(HasSubstr(c.second)));
  }
}

TEST(ApiAdmission, ControllersRetryAndBarePodsDoNot) {
  const std::string first = GpuQuota(8) + HourJob("a", 8);
  const std::string service = Controller("apps/v1", "Deployment", "j", "replicas: 1", 8);
  const struct {
    const char* name;
    std::string input;
    const char *control_plane, *job;
    std::optional<double> started;
  } cases[] = {
      {"at once", GpuNodes(2) + first + HourJob("j", 8), "ideal", "j", 3600},
      // 1 + 2 + ... + 32 = 63 s, and then every minute.
      {"a Job's backoff", GpuNodes(2) + first + HourJob("j", 8), "real", "j", 3603},
      // 5 ms, doubled 17 times, adds up to 1310.715 s; and then every 1,000 s.
      {"a ReplicaSet's", GpuNodes(2) + first + service, "real", "j", 4310.715},
      {"a bare pod", GpuNodes(2) + first + PodYaml("j", "nvidia.com/gpu: 8"), "ideal", "j", std::nullopt},
      {"a job without a manifest",
       GpuNodes(2, "workloads: [{name: j, gpus: 8, count: 2, duration: 1h}]") +
           Quota("requests.nvidia.com/gpu: 8, cpu: 1"),
       "real", "j-1", 3600},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(c.input, {fmt::format("controlPlane={}", c.control_plane)});
    EXPECT_NEAR(run.Job(c.job).started.value_or(-1), c.started.value_or(-1), 1e-3);
    EXPECT_NEAR(Seconds(run.Job(c.job).record.wait.value()), c.started.value_or(3600), 1e-3);
    EXPECT_EQ(Refusals(run).size(), 1);
  }
}

TEST(ApiAdmission, IdleGpusThatAQuotaWithholdsAreThePolicys) {
  const Outcome run = RunOf(GpuNodes(2) + GpuQuota(8) + HourJob("j", 8, "parallelism: 3, completions: 3"));
  EXPECT_EQ(run.Job("j").finished, 3 * 3600);
  EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_policy"), 16);
  EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_no_demand"), 8);
  EXPECT_EQ(Refusals(run).size(), 1);
}

TEST(ApiAdmission, AGangThatAQuotaSplitsNeverStarts) {
  for (const char* policy : {"kube-default", "gang", "volcano", "kueue"}) {
    SCOPED_TRACE(policy);
    const std::string input = GpuNodes(4, fmt::format("policy: {}", policy)) + GpuQuota(16) + MpiJob("j", 3);
    const Outcome run = RunOf(input);
    EXPECT_FALSE(run.Job("j").started);
    EXPECT_THAT(run.result.warnings, testing::Contains(HasSubstr("default/q blocks job default/j for good")));
    const JobExplanation job = ExplainJob(ScenarioOf(input), "default/j", {});
    ASSERT_FALSE(job.suggestions.empty());
    EXPECT_THAT(job.suggestions.front().change, HasSubstr("from 16 to 24"));
  }
}

TEST(ApiAdmission, AJobThatKueueKeepsSuspendedUsesNoQuota) {
  const Outcome run = RunOf(GpuNodes(4,
                                     "policy: kueue, queues: [{name: team, quota: 16}], "
                                     "workloads: [{name: j, gpus: 16, count: 3, duration: 1h, queue: team}]") +
                            GpuQuota(24));
  EXPECT_EQ(run.Job("j-2").finished, 3 * 3600);
  EXPECT_THAT(Refusals(run), testing::IsEmpty());
}

// An entry of `workloads`: a Job of an hour, whose pods take 8 GPUs each.
std::string QueuedJob(std::string_view name, std::string_view fields, int pods, std::string_view at = "0s") {
  return fmt::format(
      "{{name: {0}, duration: 1h, {1}, template: {{apiVersion: batch/v1, kind: Job, metadata: {{annotations: "
      "{{fakefleet/submit-at: {3}}}}}, spec: {{parallelism: {2}, completions: {2}, template: {{spec: "
      "{{restartPolicy: Never, containers: [{{name: c, image: i, resources: {{limits: {{nvidia.com/gpu: "
      "8}}}}}}]}}}}}}}}}}",
      name, fields, pods, at);
}

TEST(ApiAdmission, AJobKeepsItsKueueQuotaWhileItsPodsAreRefused) {
  // `holder` has the ResourceQuota for an hour. `next` is in another namespace, so it needs only Kueue's quota.
  const std::string input =
      GpuNodes(4, fmt::format("queues: [{{name: team, quota: 16}}], workloads: [{}, {}]",
                              QueuedJob("j", "queue: team", 2), QueuedJob("next", "queue: team, namespace: other", 1)));
  for (const char* policy : {"policy=kueue", "policy=kueue+kube-default", "policy=kueue+volcano"}) {
    SCOPED_TRACE(policy);
    const Outcome all = RunOf(input + GpuQuota(16) + HourJob("holder", 8, "parallelism: 2"), {policy});
    EXPECT_EQ(all.Job("j-0").started, 3600);
    EXPECT_EQ(all.Job("next-0").started, 7200);
    const Outcome half = RunOf(input + GpuQuota(16) + HourJob("holder", 8), {policy});
    EXPECT_EQ(half.Job("next-0").started, 3600);
    const Outcome never = RunOf(input + Quota("limits.cpu: 9"), {policy});
    EXPECT_FALSE(never.Job("next-0").started);
    EXPECT_THAT(never.result.warnings, testing::Contains(HasSubstr("its pods cannot be created")));
  }
}

TEST(ApiAdmission, AJobKeepsItsKueueQuotaThroughItsBackoff) {
  const std::string spec = fmt::format(
      "policy: kueue, queues: [{{name: team, quota: 8}}], events: [{{at: 10m, node: node-0, drain: 1m}}], workloads: "
      "[{}, {}]",
      QueuedJob("j", "queue: team", 1), QueuedJob("next", "queue: team", 1));
  std::string input = GpuNodes(1, spec);
  // A rule of its own makes a copy follow its controller.
  input.insert(input.find("parallelism"), "completionMode: Indexed, backoffLimitPerIndex: 3, ");
  const Outcome run = RunOf(input, {"controlPlane=real"});
  EXPECT_EQ(run.Job("next-0").started, 4260);
}

TEST(ApiAdmission, KueueCanPreemptAJobThatHasNoPods) {
  const Outcome run =
      RunOf(GpuNodes(2, fmt::format("policy: kueue, queues: [{{name: a, quota: 8, cohort: c, preemption: reclaim}}, "
                                    "{{name: b, quota: 0, cohort: c}}], workloads: [{}, {}]",
                                    QueuedJob("j", "queue: b", 1),
                                    QueuedJob("owner", "queue: a, namespace: other", 1, "2m"))) +
            GpuQuota(8) + HourJob("holder", 8));
  EXPECT_EQ(run.Job("owner-0").started, 120);
  EXPECT_EQ(run.Job("j-0").started, 3720);
}

TEST(ApiAdmission, AJobUsesNoQuotaUntilVolcanoEnqueuesIt) {
  const std::string queue =
      "{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team}, "
      "spec: {capability: {nvidia.com/gpu: 16}}}\n---\n";
  const std::string jobs = "policy: volcano, workloads: [{name: j, gpus: 16, count: 3, duration: 1h, queue: team}";
  const Outcome run = RunOf(
      GpuNodes(4, jobs + "]") + queue + GpuQuota(24) +
      Controller("batch/v1", "Job", "late", "parallelism: 1", 8, "fakefleet/submit-at: 1m, fakefleet/duration: 1h"));
  EXPECT_EQ(run.Job("late").started, 60);
  EXPECT_EQ(run.Job("j-2").finished, 3 * 3600);
  EXPECT_THAT(Refusals(run), testing::IsEmpty());

  // Once enqueued, it takes up the capability even without pods.
  const Outcome held =
      RunOf(GpuNodes(4, jobs + ", {name: next, gpus: 8, duration: 1h, queue: team, namespace: other}]") + queue +
            GpuQuota(16) + HourJob("holder", 8, "parallelism: 2"));
  EXPECT_EQ(held.Job("j-0").started, 3600);
  EXPECT_EQ(held.Job("next-0").started, 4 * 3600);
}

TEST(ApiAdmission, EndedPodsCountUntilTheirJobsTtlHasPassed) {
  const struct {
    std::string first;
    std::optional<double> started;
  } cases[] = {
      {HourJob("a", 1, "parallelism: 2"), std::nullopt},
      {HourJob("a", 1, "parallelism: 2, ttlSecondsAfterFinished: 0"), 3600},
      {HourJob("a", 1, "parallelism: 2, ttlSecondsAfterFinished: 600"), 4200},
      {MpiJob("a", 1), 3600},  // Its worker is deleted.
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.first);
    const Outcome run =
        RunOf(GpuNodes(2) + Quota("count/pods: 2") + c.first + HourJob("j", 1, "ttlSecondsAfterFinished: 9999"));
    EXPECT_EQ(run.Job("j").started, c.started);
    EXPECT_EQ(run.Metric("simulated_s"), c.started.value_or(0) + 3600);
  }
}

TEST(ApiAdmission, AQuotaThatWorkloadsCouldExceedIsAGuess) {
  const std::string jobs = GpuNodes(1) + HourJob("a", 1) + HourJob("b", 1);
  EXPECT_THAT(RunOf(jobs + Quota("count/jobs.batch: 2, count/deployments.apps: 0")).result.warnings,
              testing::IsEmpty());
  for (const std::string& quota :
       {Quota("count/jobs.batch: 1"), Quota("count/jobs.batch: 9", "", "used: {count/jobs.batch: 8}")}) {
    EXPECT_THAT([&] { ScenarioOf(jobs + quota); },
                testing::ThrowsMessage<std::exception>(HasSubstr("could exceed the quota on count/jobs.batch")));
  }
}

TEST(ApiAdmission, AQuotaOfOneStorageClassIsAGuessOnlyForThatClass) {
  const std::string pod = GpuNodes(1) + PodYaml("p", "cpu: 1", "",
                                                "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: "
                                                "{storageClassName: fast, accessModes: [ReadWriteOnce], "
                                                "resources: {requests: {storage: 2Gi}}}}}}]");
  EXPECT_NO_THROW(ScenarioOf(pod + Quota("fast.storageclass.storage.k8s.io/requests.storage: 2Gi")));
  EXPECT_NO_THROW(ScenarioOf(pod + Quota("slow.storageclass.storage.k8s.io/requests.storage: 1Gi")));
  EXPECT_THAT([&] { ScenarioOf(pod + Quota("fast.storageclass.storage.k8s.io/requests.storage: 1Gi")); },
              testing::ThrowsMessage<std::exception>(HasSubstr("could exceed the quota on fast.")));
}

TEST(ApiAdmission, ExplainsARefusedPod) {
  const std::string service = Controller("apps/v1", "Deployment", "holder", "replicas: 1", 8);
  const Scenario scenario = ScenarioOf(GpuNodes(3) + GpuQuota(8) + service + HourJob("j", 8, "parallelism: 2"));
  const PodExplanation pod = ExplainPod(scenario, "default/j-1", WhichAttempt::kLast, {});
  EXPECT_TRUE(pod.is_refused);
  EXPECT_THAT(pod.message, HasSubstr(R"(pods "j-1" is forbidden: exceeded quota: q)"));
  EXPECT_THAT(pod.causes, testing::Contains(HasSubstr("held by default/holder")));
  EXPECT_THAT(pod.suggestions, testing::Contains(testing::Field(&Suggestion::kind, "free-quota")));
}

TEST(ApiAdmission, NamesWhoHeldTheQuotaWhenABarePodWasRefused) {
  const Scenario scenario = ScenarioOf(GpuNodes(2) + GpuQuota(8) + HourJob("a", 8) + PodYaml("p", "nvidia.com/gpu: 1"));
  const PodExplanation pod = ExplainPod(scenario, "default/p", WhichAttempt::kLast, {});
  EXPECT_THAT(pod.causes, testing::Contains(HasSubstr("was held by default/a")));
  EXPECT_THAT(pod.suggestions, testing::Contains(testing::Field(&Suggestion::kind, "controller")));
}

TEST(ApiAdmission, ExtendedResourceTolerationIsOptional) {
  const std::string input = ScenarioYaml(
                                "pools: [{name: node, count: 1, resources: {nvidia.com/gpu: 8}, "
                                "taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}]") +
                            PodYaml("gpu", "nvidia.com/gpu: 1") + PodYaml("cpu", "cpu: 1");
  EXPECT_EQ(RunOf(input).Pod("gpu").node, "");
  const Outcome run = RunOf(input, {"admissionPlugins=[ExtendedResourceToleration]"});
  EXPECT_EQ(run.Pod("gpu").node, "node-0");
  EXPECT_EQ(run.Pod("cpu").node, "");
}

// --verify adds up each quota, and looks for overlooked retries, after every instant.
TEST(ApiAdmission, BoundPodsNeverExceedTheQuotaWhateverHappens) {
  const std::array policies{"kube-default", "gang",  "backfill",           "volcano",
                            "coscheduling", "kueue", "kueue+kube-default", "kueue+volcano"};
  std::size_t refusals = 0;
  for (std::uint32_t seed = 0; seed < 32; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int hard = 16 + (4 * static_cast<int>(random() % 5));
    const std::string spec = fmt::format(
        "seed: {}, until: 12h, policy: {}, faults: {{gpuMtbf: 100h, repair: 20m}}, "
        "events: [{{at: 2h, node: node-0, drain: 30m}}], queues: [{{name: a, quota: 16, cohort: c}}, "
        "{{name: b, quota: 16, cohort: c}}], workloads: ["
        "{{name: big, gpus: 16, count: 4, arrival: {{poisson: 1/h}}, duration: 1h, queue: a}}, "
        "{{name: small, gpus: {}, count: 20, arrival: {{poisson: 4/h}}, duration: 40m, queue: b, priority: 5}}]",
        seed, policies.at(seed % policies.size()), 1 + (random() % 8));
    const Outcome run = RunOf(GpuNodes(3, spec) + GpuQuota(hard) + MpiJob("m", 1 + static_cast<int>(random() % 2)) +
                                  HourJob("j", 2, "parallelism: 4, completions: 9") + Urgent(8) +
                                  Asking("", "resources: {requests: {cpu: 40}}"),
                              {random() % 2 == 0 ? "controlPlane=real" : "controlPlane=ideal"});
    refusals += Refusals(run).size();
    for (const PodRow& at : run.pods) {
      std::ptrdiff_t gpus = 0;
      for (const PodRow& pod : run.pods) {
        if (pod.bound && pod.bound <= at.bound && (!pod.finished || pod.finished > at.bound))
          gpus += std::ssize(pod.devices);
      }
      ASSERT_LE(gpus, hard);
    }
  }
  EXPECT_GT(refusals, 32);
}

}  // namespace
}  // namespace fakefleet

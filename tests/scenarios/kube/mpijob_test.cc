#include <chrono>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::string ReplicaTemplate(std::string_view resources = "", std::string_view spec = "") {
  return fmt::format("template: {{spec: {{containers: [{{name: c, image: i, resources: {{{}}}}}], {}}}}}", resources,
                     spec);
}

std::string MpiJob(std::string_view version, std::string_view spec, std::string_view metadata = "name: j") {
  return Object(fmt::format("kubeflow.org/{}", version), "MPIJob",
                fmt::format("metadata: {{{}}}, spec: {{{}}}", metadata, spec));
}

std::string Alpha1(std::string_view fields, std::string_view resources = "") {
  return MpiJob("v1alpha1", fmt::format("{}, {}", ReplicaTemplate(resources), fields));
}

std::string Replicas(std::string_view fields = "", std::string_view launcher = "",
                     std::string_view worker = "replicas: 2") {
  return fmt::format("mpiReplicaSpecs: {{Launcher: {{{0}, {1}}}, Worker: {{{0}, {2}}}}}, {3}", ReplicaTemplate(),
                     launcher, worker, fields);
}

std::string ScenarioOfSpec(std::string_view spec) {
  return Object("fakefleet/v1", "Scenario", fmt::format("spec: {{{}}}", spec));
}

JobTemplate JobOf(const std::string& text) { return *LoadText(text).scenario.workloads.at(0).job; }

TEST(MpiJob, V1alpha1SizesItsWorkersWhereverTheScenarioStands) {
  struct Case {
    std::string flags, fields, resources;
    std::uint32_t workers;
    Resources requests;
    std::string line_end;
  };
  const std::vector<Case> cases = {
      {"", "gpus: 4", "", 4, {{"nvidia.com/gpu", {1}}}, " slots=1"},
      {"gpus-per-node: 8", "gpus: 24", "limits: {nvidia.com/gpu: 1}", 3, {{"nvidia.com/gpu", {8}}}, " slots=8"},
      {"gpus-per-node: 8", "gpus: 2", "", 1, {{"nvidia.com/gpu", {2}}}, " slots=2"},
      {"gpus-per-node: 8", "gpus: 8, gpusPerNode: 4, slotsPerWorker: 1", "", 2, {{"nvidia.com/gpu", {4}}}, " slots=1"},
      {"gpus-per-node: 8, processing-units-per-node: 4, processing-resource-type: cpu",
       "processingUnits: 8",
       "",
       2,
       {{"cpu", {4000}}},
       " slots=4"},
      {"", "gpus: 2, processingResourceType: cpu", "requests: {cpu: 500m}", 2, {{"cpu", {500}}}, " slots=1"},
      {"", "replicas: 3", "limits: {nvidia.com/gpu: 2}", 3, {{"nvidia.com/gpu", {2}}}, " slots=2"},
      {"", "replicas: 3, processingResourceType: cpu", "limits: {cpu: 1500m}", 3, {{"cpu", {0}}}, " slots=1"},
  };
  for (const Case& c : cases) {
    const std::string scenario = ScenarioOfSpec(fmt::format("mpiOperator: {{{}}}", c.flags));
    const std::string manifest = Alpha1(c.fields, c.resources);
    for (const std::string& text : {scenario + manifest, manifest + scenario}) {
      SCOPED_TRACE(text);
      const JobTemplate job = JobOf(text);
      ASSERT_EQ(job.roles.size(), 2U);
      EXPECT_EQ(job.roles[0].replicas, c.workers);
      EXPECT_EQ(job.gang.min_members, c.workers);
      EXPECT_EQ(job.roles[0].pod->containers[0].requests, c.requests);
      EXPECT_EQ(job.roles[1].pod->containers[0].requests, Resources{});
      EXPECT_TRUE(job.roles[1].is_created_last);
      EXPECT_EQ(job.hostfile->line_end, c.line_end);
    }
  }
}

TEST(MpiJob, WorkersOfV1alpha1AddUpToTheTotalOrAreRefused) {
  for (int total = 1; total <= 16; ++total) {
    for (int per_node = 1; per_node <= 8; ++per_node) {
      const std::string text = Alpha1(fmt::format("gpus: {}, gpusPerNode: {}", total, per_node));
      if (total > per_node && total % per_node != 0) {
        ExpectOneError(text, "spec.gpus");
        continue;
      }
      const Role workers = JobOf(text).roles.at(0);
      EXPECT_EQ(workers.replicas * AmountOf(TotalRequests(*workers.pod), kNvidiaGpu).value, total) << text;
    }
  }
}

TEST(MpiJob, KeepsItsPlaceInTheInput) {
  const auto workloads = LoadText(Alpha1("gpus: 1") + PodWith("")).scenario.workloads;
  ASSERT_EQ(workloads.size(), 2U);
  EXPECT_EQ(workloads[0].name, "j");
  EXPECT_EQ(workloads[1].name, "p");
}

TEST(MpiJob, LauncherOnMasterPinsTheLauncherAlone) {
  const JobTemplate job = JobOf(Alpha1("gpus: 1, launcherOnMaster: true"));
  EXPECT_TRUE(job.roles.at(0).pod->node_affinity.required.empty());
  EXPECT_EQ(job.roles.at(1).pod->node_affinity.required.at(0).expressions.at(0).key, "node-role.kubernetes.io/master");
  EXPECT_THAT(job.roles.at(1).pod->tolerations,
              Contains(testing::Field(&Toleration::key, "node-role.kubernetes.io/master")));
}

TEST(MpiJob, EachVersionHasItsDefaults) {
  using enum RestartPolicy;
  struct Case {
    std::string version, job_label;
    RestartPolicy worker, launcher;
    bool replaces_workers;
    std::uint32_t retries;
  };
  for (const Case& c : {Case{"v1alpha2", "mpi_job_name", kAlways, kOnFailure, true, 6},
                        Case{"v1", "training.kubeflow.org/job-name", kNever, kNever, false, 0},
                        Case{"v2beta1", "training.kubeflow.org/job-name", kNever, kOnFailure, false, 6}}) {
    SCOPED_TRACE(c.version);
    const JobTemplate job = JobOf(MpiJob(c.version, Replicas()));
    ASSERT_EQ(job.roles.size(), 2U);
    EXPECT_EQ(job.roles[0].pod->labels.at(c.job_label), "j");
    EXPECT_EQ(job.roles[0].pod->restart_policy, c.worker);
    EXPECT_EQ(job.roles[1].pod->restart_policy, c.launcher);
    EXPECT_EQ(job.roles[0].replaced_if_failed, c.replaces_workers);
    EXPECT_FALSE(job.roles[1].is_created_last);
    EXPECT_EQ(job.retries.limit, c.retries);
    EXPECT_TRUE(job.keeps_workers);
  }
  EXPECT_EQ(JobOf(MpiJob("v1", Replicas("", "restartPolicy: ExitCode"))).roles.at(1).pod->restart_policy, kNever);
}

TEST(MpiJob, HostfileFollowsTheFlavour) {
  const auto hostfile = [](std::string_view version, std::string_view fields) {
    return JobOf(MpiJob(version, Replicas(fields), "name: j, namespace: ml") +
                 ScenarioOfSpec("mpiOperator: {cluster-domain: a.b}"))
        .hostfile.value();
  };
  EXPECT_EQ(hostfile("v1", "").line_end, " slots=1");
  EXPECT_EQ(hostfile("v1alpha2", "mpiDistribution: MPICH, slotsPerWorker: 4").line_end, ":4");
  EXPECT_EQ(hostfile("v2beta1", "mpiImplementation: Intel").line_end, ".{job}.ml.svc.a.b:1");
  EXPECT_TRUE(hostfile("v2beta1", "runLauncherAsWorker: true").launcher_is_host);
  EXPECT_FALSE(hostfile("v1", "").launcher_is_host);
  EXPECT_TRUE(JobOf(MpiJob("v1", fmt::format("mpiReplicaSpecs: {{Launcher: {{{}}}}}",
                                             ReplicaTemplate("limits: {amd.com/gpu: 1}"))))
                  .hostfile->launcher_is_host);
}

TEST(MpiJob, ReadsRunPolicy) {
  const std::string spec = Replicas(
      "launcherCreationPolicy: WaitForWorkersReady, runPolicy: {cleanPodPolicy: All, backoffLimit: 2, suspend: true, "
      "activeDeadlineSeconds: 60, schedulingPolicy: {minAvailable: 2, queue: q, priorityClass: high, "
      "scheduleTimeoutSeconds: 5, minResources: {cpu: 1}}}");
  const JobTemplate job = JobOf(MpiJob("v2beta1", spec) +
                                Object("scheduling.k8s.io/v1", "PriorityClass", "metadata: {name: high}, value: 9"));
  EXPECT_FALSE(job.keeps_workers);
  EXPECT_TRUE(job.suspended);
  EXPECT_TRUE(job.roles.at(1).is_created_last);
  EXPECT_EQ(job.retries.limit, 2U);
  EXPECT_EQ(job.deadline, std::chrono::seconds{60});
  EXPECT_EQ(job.gang.min_members, 2U);
  EXPECT_EQ(job.gang.permit_timeout, std::chrono::seconds{5});
  EXPECT_EQ(AmountOf(job.gang.min_resources, kCpu).value, 1000);
  EXPECT_EQ(job.queue, "q");
  EXPECT_EQ(job.roles.at(0).pod->priority, 9);
  EXPECT_FALSE(JobOf(MpiJob("v2beta1", spec, "name: j, labels: {kueue.x-k8s.io/queue-name: q}")).suspended);
  EXPECT_EQ(JobOf(MpiJob("v1alpha2", Replicas("backoffLimit: 1, runPolicy: {backoffLimit: 3}"))).retries.limit, 3U);
}

TEST(MpiJob, RefusesWhatTheOperatorWould) {
  const auto beta = [](const std::string& spec) { return MpiJob("v2beta1", spec); };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Alpha1("gpus: 8, processingUnits: 8"), "spec.processingUnits"},
      {Alpha1("gpus: 8, gpusPerNode: 0"), "spec.gpusPerNode"},
      {Alpha1("gpus: 12"), "spec.gpus"},
      {Alpha1("gpus: 1", "requests: {nvidia.com/gpu: 2}"),
       "spec.template.spec.containers[0].resources.requests[nvidia.com/gpu]"},
      {MpiJob("v1alpha1", "gpus: 1"), "spec.template"},
      {beta(""), "spec.mpiReplicaSpecs"},
      {beta("mpiReplicaSpecs: {}"), "spec.mpiReplicaSpecs.Launcher"},
      {beta("mpiReplicaSpecs: {Launcher: {template: {spec: {containers: []}}}}"),
       "spec.mpiReplicaSpecs.Launcher.template.spec.containers"},
      {beta(Replicas("", "replicas: 2")), "spec.mpiReplicaSpecs.Launcher.replicas"},
      {beta(Replicas("", "restartPolicy: Always")), "spec.mpiReplicaSpecs.Launcher.restartPolicy"},
      {beta(Replicas("", "", "")), "spec.mpiReplicaSpecs.Worker.replicas"},
      {beta(Replicas("", "", "replicas: 0")), "spec.mpiReplicaSpecs.Worker.replicas"},
      {beta(Replicas("slotsPerWorker: -1")), "spec.slotsPerWorker"},
      {beta(Replicas("mpiImplementation: IntelMPI")), "spec.mpiImplementation"},
      {beta(Replicas("runPolicy: {cleanPodPolicy: Some}")), "spec.runPolicy.cleanPodPolicy"},
      {beta(Replicas("runPolicy: {ttlSecondsAfterFinished: -1}")), "spec.runPolicy.ttlSecondsAfterFinished"},
      {MpiJob("v2beta1", Replicas(), "name: 1st"), "metadata.name"},
      {MpiJob("v2beta1", Replicas("", "", "replicas: 11"), "name: " + std::string(54, 'a')), "metadata.name"},
      {ScenarioOfSpec("mpiOperator: {gpusPerNode: 8}"), "spec.mpiOperator.gpusPerNode"},
  };
  for (const auto& [text, field] : cases) ExpectOneError(text, field);
  EXPECT_TRUE(ErrorsOf(MpiJob("v2beta1", Replicas("", "", "replicas: 10"), "name: " + std::string(54, 'a'))).empty());
}

}  // namespace
}  // namespace fakefleet::manifests

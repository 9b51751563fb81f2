#include "scenarios/kube/workloads/mpijob.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "fake_devices/pod_start.h"
#include "models/core/ascii.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/workloads/job_policies.h"
#include "scenarios/kube/workloads/readers.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// The training operator's. It also asks for 5Gi of ephemeral storage, which is left out: a real node always has some,
// but a Node that was written by hand seldom says so, and would refuse the launcher.
constexpr std::string_view kKubectlDelivery =
    "{name: kubectl-delivery, image: 'kubeflow/kubectl-delivery:latest', resources: {requests: {cpu: 100m, memory: "
    "512Mi}, limits: {cpu: 100m, memory: 512Mi}}}";

MpiVersion VersionOf(const Field& object) {
  const std::string_view version = TextOrEmpty(object["apiVersion"]);
  if (version == "kubeflow.org/v1alpha1") return MpiVersion::kV1alpha1;
  if (version == "kubeflow.org/v1alpha2") return MpiVersion::kV1alpha2;
  return version == "kubeflow.org/v1" ? MpiVersion::kV1 : MpiVersion::kV2beta1;
}

// Whoever creates the workers.
ApiClient ClientOf(MpiVersion version) {
  if (version == MpiVersion::kV1) return ApiClient::kTrainingOperator;
  return version == MpiVersion::kV2beta1 ? ApiClient::kMpiOperator : ApiClient::kStatefulSetController;
}

void CheckSpecKeys(const Field& spec, MpiVersion version) {
  std::vector<std::string_view> keys{"mpiReplicaSpecs", "slotsPerWorker", "runPolicy"};
  if (version == MpiVersion::kV2beta1) {
    keys.insert(keys.end(), {"mpiImplementation", "launcherCreationPolicy", "runLauncherAsWorker", "sshAuthMountPath"});
  } else if (version == MpiVersion::kV1) {
    keys.insert(keys.end(), {"cleanPodPolicy", "mainContainer"});
  } else {
    keys.insert(keys.end(),
                {"cleanPodPolicy", "mainContainer", "mpiDistribution", "backoffLimit", "activeDeadlineSeconds"});
  }
  spec.DoubtKeysBut(keys);
}

// As a pod spells it. With ExitCode the operator decides, so the kubelet must not restart anything.
std::string_view ReadRestartPolicy(const Field& field, MpiVersion version, std::string_view otherwise) {
  const auto choice = version == MpiVersion::kV2beta1
                          ? StatedChoice(field, {"Never", "OnFailure"})
                          : StatedChoice(field, {"Never", "OnFailure", "Always", "ExitCode"});
  if (!choice) return otherwise;
  return TextOrEmpty(field) == "ExitCode" ? "Never" : TextOrEmpty(field);
}

// The policy of the replica spec replaces that of its template.
EditedTemplate PodOf(const Field& replica_spec, std::string_view restart_policy, const Field& spec) {
  EditedTemplate pod(replica_spec["template"]);
  pod.Set({"spec", "restartPolicy"}, restart_policy);
  const Field group_class = spec["runPolicy"]["schedulingPolicy"]["priorityClass"];
  const std::string_view name = TextOrEmpty(group_class);
  if (!name.empty() && CheckForm(group_class, name, NameForm::kDnsSubdomain) &&
      !IsStated(replica_spec["template"]["spec"]["priorityClassName"])) {
    pod.Set({"spec", "priorityClassName"}, fmt::format("'{}'", name));
  }
  return pod;
}

bool CheckReplicaSpec(const Field& replica_spec) {
  if (!replica_spec) return false;
  replica_spec.DoubtKeysBut({"replicas", "restartPolicy", "template"});
  const Field pod_template = replica_spec.Required("template", kExampleTemplate);
  return pod_template && pod_template.Required("spec", "{containers: [{name: main, image: busybox}]}");
}

void AddWorkers(const Field& spec, MpiVersion version, WorkloadBuilder& builder) {
  const Field worker = spec["mpiReplicaSpecs"]["Worker"];
  if (!CheckReplicaSpec(worker)) return;
  const bool is_checked = version == MpiVersion::kV2beta1;
  const Field count = is_checked ? worker.Required("replicas", "2") : worker["replicas"];
  if (!count && !is_checked) count.Doubt("is missing, so the job has no workers", "add replicas: 2");
  const std::int64_t replicas = count.Integer(is_checked ? 1 : 0, kMostReplicas).value_or(0);
  const std::string_view stated = ReadRestartPolicy(worker["restartPolicy"], version, "Never");
  if (replicas == 0) return;
  AddMpiWorkers(PodOf(worker, version == MpiVersion::kV1alpha2 ? "Always" : stated, spec), replicas, version, builder);
  builder.job.roles.back().fails_job_if_unreplaced =
      version == MpiVersion::kV1 && TextOrEmpty(worker["restartPolicy"]) != "ExitCode";
}

void AddLauncher(const Field& spec, MpiVersion version, WorkloadBuilder& builder) {
  const Field launcher =
      spec["mpiReplicaSpecs"].Required("Launcher", fmt::format("{{template: {}}}", kExampleTemplate));
  if (!CheckReplicaSpec(launcher)) return;
  if (ReadInt32(launcher["replicas"]).value_or(1) != 1)
    launcher["replicas"].Error("must be 1", "write 1, or remove it");
  const std::string_view restart_policy =
      ReadRestartPolicy(launcher["restartPolicy"], version, version == MpiVersion::kV1 ? "Never" : "OnFailure");
  EditedTemplate pod = PodOf(launcher, restart_policy, spec);
  if (version == MpiVersion::kV1) pod.Set({"spec", "initContainers", EditedTemplate::kNewItem}, kKubectlDelivery);
  Role& role = AddMpiLauncher(pod, version, builder);
  role.is_created_last = version == MpiVersion::kV2beta1 &&
                         StatedChoice(spec["launcherCreationPolicy"], {"AtStartup", "WaitForWorkersReady"}) == 1U &&
                         builder.job.roles.size() > 1;
}

bool HasGpuLimit(const Field& pod_template) {
  return std::ranges::any_of(pod_template["spec"]["containers"].Items(), [](const Field& container) {
    return std::ranges::any_of(container["resources"]["limits"].Entries(),
                               [](const Field& limit) { return limit.Key().find("gpu") != std::string_view::npos; });
  });
}

MpiHostfile ReadHostfile(const Field& spec, MpiVersion version, const WorkloadContext& context,
                         const MpiOperator& flags) {
  MpiHostfile hostfile;
  std::optional<std::size_t> flavour;
  if (version == MpiVersion::kV2beta1) {
    flavour = StatedChoice(spec["mpiImplementation"], {"OpenMPI", "Intel", "MPICH"});
    hostfile.launcher_is_host = spec["runLauncherAsWorker"].Boolean().value_or(false);
    hostfile.line_end = fmt::format(".{{job}}.{}.svc", context.namespace_name);
    if (!flags.cluster_domain.empty()) hostfile.line_end += '.' + flags.cluster_domain;
  } else if (version == MpiVersion::kV1) {
    hostfile.launcher_is_host = HasGpuLimit(spec["mpiReplicaSpecs"]["Launcher"]["template"]);
  } else {
    flavour = StatedChoice(spec["mpiDistribution"], {"OpenMPI", "IntelMPI", "MPICH"});
  }
  hostfile.line_end += flavour.value_or(0) == 0 ? " slots=" : ":";
  hostfile.line_end += std::to_string(ReadInt32(spec["slotsPerWorker"], 0).value_or(1));
  return hostfile;
}

// The launcher of v1 is a bare pod, so only its kubelet can try it again.
void ReadLimitsOfV1(const Field& policy, JobTemplate& job) {
  job.retries = {.limit = ReadRetries(policy["backoffLimit"]), .sums_container_restarts = true};
  if (!job.roles.empty() && job.roles.back().pod->restart_policy == RestartPolicy::kNever) job.retries.limit = 0;
  job.deadline = ReadSeconds(policy["activeDeadlineSeconds"]);
  job.limits_end_workers = true;
}

// The older versions have some of these fields directly in their spec. The job has its roles by now.
void ReadMpiRunPolicy(const Field& spec, MpiVersion version, JobTemplate& job) {
  const Field policy = spec["runPolicy"];
  ReadRunPolicy(policy, job);
  const bool is_old = version != MpiVersion::kV2beta1;
  const bool spec_decides = version == MpiVersion::kV1 ? !policy["cleanPodPolicy"] : is_old && spec["cleanPodPolicy"];
  const Field clean = (spec_decides ? spec : policy)["cleanPodPolicy"];
  job.keeps_workers = clean.Choice({"None", "Running", "All"}).value_or(0) == 0;

  if (version == MpiVersion::kV1) {
    ReadLimitsOfV1(policy, job);
  } else {
    const auto stated = [&](std::string_view key) { return (is_old && !policy[key] ? spec : policy)[key]; };
    job.retries.limit = ReadRetries(stated("backoffLimit")).value_or(kLauncherBackoffLimit);
    job.deadline = ReadSeconds(stated("activeDeadlineSeconds"));
  }
}

// Every version after v1alpha1.
void ReadReplicaSpecs(const Field& spec, MpiVersion version, WorkloadBuilder& builder) {
  CheckSpecKeys(spec, version);
  const Field specs =
      spec.Required("mpiReplicaSpecs", "{Launcher: {template: ...}, Worker: {replicas: 2, template: ...}}");
  builder.templates = {specs["Worker"]["template"], specs["Launcher"]["template"]};
  if (!specs) return;
  specs.DoubtKeysBut({"Launcher", "Worker"});
  AddWorkers(spec, version, builder);
  AddLauncher(spec, version, builder);
}

void CheckName(const Field& metadata, const std::string& name, MpiVersion version, const JobTemplate& job) {
  if (!HasForm(name, NameForm::kDnsSubdomain)) return;  // That has been reported.
  const Field field = metadata[IsStated(metadata["name"]) ? "name" : "generateName"];
  if (version != MpiVersion::kV2beta1) {
    CheckForm(field, name, NameForm::kLabelValue);
    return;
  }
  const std::string host = fmt::format("{}-worker-{}", name, job.roles.empty() ? 0 : job.roles.front().replicas - 1);
  if (HasForm(host, NameForm::kDnsLabel) && host.front() >= 'a') return;
  field.Error(fmt::format("the worker's hostname {} is not a DNS-1035 label", Quote(host)),
              "choose a name that starts with a letter, has no dots and keeps the hostname within 63 characters");
}

bool HasBeenSeenToRun(const Field& status) {
  return status["launcherStatus"] || std::ranges::any_of(status["conditions"].Items(), [](const Field& condition) {
           return TextOrEmpty(condition["type"]) == "Running" || TextOrEmpty(condition["type"]) == "Succeeded";
         });
}

// The launcher is the last role, and so has the last template and draft.
void ReadLaunch(const WorkloadBuilder& builder) {
  const JobTemplate& job = builder.job;
  if (!job.hostfile || job.roles.empty() || !job.roles.back().is_launcher) return;
  // Only Open MPI's hostfile has this form, and only Open MPI refuses to go beyond it.
  constexpr std::string_view kSlots = " slots=";
  const std::string_view line = job.hostfile->line_end;
  const std::size_t clause = line.rfind(kSlots);
  const std::vector<Field> containers = builder.templates.back()["spec"]["containers"].Items();
  if (clause == std::string_view::npos || containers.empty()) return;
  const std::uint32_t workers = job.roles.size() > 1 ? job.roles.front().replicas : 0;
  const auto hosts = static_cast<std::int32_t>(workers + (job.hostfile->launcher_is_host ? 1 : 0));
  const std::optional<std::int64_t> ranks = RanksHeldToSlots(containers.front(), hosts);
  if (!ranks) return;
  MpiLaunch& launch = builder.draft().pod->mpi_launch;
  launch = {.ranks = *ranks,
            .hosts = hosts,
            .slots_per_host = ascii::ParseInteger<std::int32_t>(line.substr(clause + kSlots.size())).value_or(0)};
  if (const auto failure = LaunchFailure(launch))
    containers.front().Warn("Open MPI starts nothing: " + failure->advice);
}

}  // namespace

ManifestWorkload ReadMpiJob(WorkloadBuilder& builder) {
  const Field& object = builder.object;
  const MpiVersion version = VersionOf(object);
  const MpiOperator flags = builder.inventory.mpi_operator.value_or(MpiOperator{});
  const Field spec = object.Required("spec", "{mpiReplicaSpecs: ...}");
  JobTemplate& job = builder.job;
  job.kind = "MPIJob";
  job.client = ClientOf(version);
  job.waits_until_enqueued = version == MpiVersion::kV1;
  if (version == MpiVersion::kV1alpha1) {
    ReadMpiJobV1alpha1(spec, flags, builder);
  } else {
    ReadReplicaSpecs(spec, version, builder);
    job.hostfile = ReadHostfile(spec, version, builder.context, flags);
    ReadMpiRunPolicy(spec, version, job);
  }
  if (!builder.context.is_template) CheckName(object["metadata"], builder.context.name, version, job);
  // Its image may oversubscribe by default, and what the cluster shows outranks the model.
  if (!HasBeenSeenToRun(object["status"])) ReadLaunch(builder);
  return builder.Finish();
}

}  // namespace fakefleet

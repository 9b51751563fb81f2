#include "scenarios/kube/workloads/mpijob.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "fake_devices/pod_start.h"
#include "models/core/ascii.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/workloads/common.h"
#include "scenarios/kube/workloads/mpijob_pods.h"
#include "scenarios/kube/workloads/mpijob_run_policy.h"
#include "scenarios/kube/workloads/mpijob_v1alpha1.h"
#include "scenarios/kube/workloads/mpirun.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

MpiVersion VersionOf(const Field& object) {
  const std::string_view version = TextOrEmpty(object["apiVersion"]);
  if (version == "kubeflow.org/v1alpha1") return MpiVersion::kV1alpha1;
  if (version == "kubeflow.org/v1alpha2") return MpiVersion::kV1alpha2;
  return version == "kubeflow.org/v1" ? MpiVersion::kV1 : MpiVersion::kV2beta1;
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

void AddWorkers(const Field& spec, MpiVersion version, const MpiRoles& roles, JobTemplate& job) {
  const Field worker = spec["mpiReplicaSpecs"]["Worker"];
  if (!CheckReplicaSpec(worker)) return;
  const bool is_checked = version == MpiVersion::kV2beta1;
  const Field count = is_checked ? worker.Required("replicas", "2") : worker["replicas"];
  if (!count && !is_checked) count.Doubt("is missing, so the job has no workers", "add replicas: 2");
  const std::int64_t replicas = count.Integer(is_checked ? 1 : 0, kMostReplicas).value_or(0);
  const std::string_view stated = ReadRestartPolicy(worker["restartPolicy"], version, "Never");
  if (replicas == 0) return;
  job.roles.push_back(
      roles.Workers(PodOf(worker, version == MpiVersion::kV1alpha2 ? "Always" : stated, spec), replicas));
}

void AddLauncher(const Field& spec, MpiVersion version, const MpiRoles& roles, JobTemplate& job) {
  const Field launcher =
      spec["mpiReplicaSpecs"].Required("Launcher", fmt::format("{{template: {}}}", kExampleTemplate));
  if (!CheckReplicaSpec(launcher)) return;
  if (ReadInt32(launcher["replicas"]).value_or(1) != 1)
    launcher["replicas"].Error("must be 1", "write 1, or remove it");
  const std::string_view restart_policy =
      ReadRestartPolicy(launcher["restartPolicy"], version, version == MpiVersion::kV1 ? "Never" : "OnFailure");
  Role role = roles.Launcher(PodOf(launcher, restart_policy, spec));
  role.is_created_last = version == MpiVersion::kV2beta1 &&
                         StatedChoice(spec["launcherCreationPolicy"], {"AtStartup", "WaitForWorkersReady"}) == 1U &&
                         !job.roles.empty();
  job.roles.push_back(std::move(role));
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

// Every version after v1alpha1.
JobTemplate ReadReplicaSpecs(const Field& spec, MpiVersion version, const MpiRoles& roles) {
  CheckSpecKeys(spec, version);
  JobTemplate job;
  const Field specs =
      spec.Required("mpiReplicaSpecs", "{Launcher: {template: ...}, Worker: {replicas: 2, template: ...}}");
  if (!specs) return job;
  specs.DoubtKeysBut({"Launcher", "Worker"});
  AddWorkers(spec, version, roles, job);
  AddLauncher(spec, version, roles, job);
  return job;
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

std::vector<Field> TemplatesOf(const Field& spec, MpiVersion version) {
  if (version == MpiVersion::kV1alpha1) return {spec["template"]};
  return {spec["mpiReplicaSpecs"]["Worker"]["template"], spec["mpiReplicaSpecs"]["Launcher"]["template"]};
}

bool HasBeenSeenToRun(const Field& status) {
  return status["launcherStatus"] || std::ranges::any_of(status["conditions"].Items(), [](const Field& condition) {
           return TextOrEmpty(condition["type"]) == "Running" || TextOrEmpty(condition["type"]) == "Succeeded";
         });
}

// The launcher is the last role, and so has the last draft.
void ReadLaunch(const Field& launcher_template, const JobTemplate& job, Inventory& inventory) {
  if (!job.hostfile || job.roles.empty() || !job.roles.back().is_launcher) return;
  // Only Open MPI's hostfile has this form, and only Open MPI refuses to go beyond it.
  constexpr std::string_view kSlots = " slots=";
  const std::string_view line = job.hostfile->line_end;
  const std::size_t clause = line.rfind(kSlots);
  const std::vector<Field> containers = launcher_template["spec"]["containers"].Items();
  if (clause == std::string_view::npos || containers.empty()) return;
  const std::uint32_t workers = job.roles.size() > 1 ? job.roles.front().replicas : 0;
  const auto hosts = static_cast<std::int32_t>(workers + (job.hostfile->launcher_is_host ? 1 : 0));
  const std::optional<std::int64_t> ranks = RanksHeldToSlots(containers.front(), hosts);
  if (!ranks) return;
  MpiLaunch& launch = inventory.drafts.back().pod->mpi_launch;
  launch = {.ranks = *ranks,
            .hosts = hosts,
            .slots_per_host = ascii::ParseInteger<std::int32_t>(line.substr(clause + kSlots.size())).value_or(0)};
  if (const auto failure = LaunchFailure(launch))
    containers.front().Warn("Open MPI starts nothing: " + failure->advice);
}

}  // namespace

ManifestWorkload ReadMpiJob(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const MpiVersion version = VersionOf(object);
  const MpiOperator flags = inventory.mpi_operator.value_or(MpiOperator{});
  // A template's rules select by the name in its manifest, whatever its workload is called.
  WorkloadContext named = context;
  if (const Field name = object["metadata"]["name"]; IsStated(name)) named.name = TextOrEmpty(name);
  const MpiRoles roles(version, named, inventory);
  const Field spec = object.Required("spec", "{mpiReplicaSpecs: ...}");
  JobTemplate job;
  if (version == MpiVersion::kV1alpha1) {
    job = ReadMpiJobV1alpha1(spec, flags, roles);
  } else {
    job = ReadReplicaSpecs(spec, version, roles);
    job.hostfile = ReadHostfile(spec, version, context, flags);
    ReadMpiRunPolicy(spec, version, job);
  }
  job.kind = "MPIJob";
  job.namespace_name = context.namespace_name;
  job.has_controller = true;
  if (!context.is_template) CheckName(object["metadata"], context.name, version, job);
  const std::vector<Field> templates = TemplatesOf(spec, version);
  // Its image may oversubscribe by default, and what the cluster shows outranks the model.
  if (!HasBeenSeenToRun(object["status"])) ReadLaunch(templates.back(), job, inventory);
  return MakeWorkload(object, templates, std::move(job), context, inventory);
}

}  // namespace fakefleet

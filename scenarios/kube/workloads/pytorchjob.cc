#include "scenarios/kube/workloads/pytorchjob.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/workloads/common.h"

namespace fakefleet {
namespace {

std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

void ReadRunPolicy(const Field& policy, JobTemplate& job) {
  policy.DoubtKeysBut({"cleanPodPolicy", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "backoffLimit",
                       "schedulingPolicy", "suspend", "managedBy"});
  job.retries.limit = ReadRetries(policy["backoffLimit"]);
  job.deadline = ReadSeconds(policy["activeDeadlineSeconds"]);
  job.suspended = policy["suspend"].Boolean().value_or(false);

  const Field gang = policy["schedulingPolicy"];
  gang.DoubtKeysBut({"minAvailable", "queue", "minResources", "priorityClass", "scheduleTimeoutSeconds"});
  job.gang.min_members = ReadReplicas(gang["minAvailable"]);
  job.gang.min_resources = ReadResources(gang["minResources"]);
  const auto timeout = ReadSeconds(gang["scheduleTimeoutSeconds"]);
  if (timeout > Duration{}) job.gang.permit_timeout = timeout;
  job.queue = TextOrEmpty(gang["queue"]);
  WarnIfStated(gang["priorityClass"], "PyTorchJob", "the pods' own priority counts");
}

void NoteElasticPolicy(const Field& policy, JobTemplate& job) {
  WarnIfStated(policy, "PyTorchJob", "the job keeps its replicas, and works only while all run");
  const std::optional<std::uint32_t> fewest = ReadReplicas(policy["minReplicas"]);
  if (!fewest) return;
  job.partial_start = {
      .pods = std::max(1U, *fewest),
      .holds_after_start = true,
      .text =
          RunWarning(policy, "an elastic job had its minReplicas but not all its pods, and is taken to do no work then",
                     "set its replicas to what the cluster can hold, or remove elasticPolicy")};
}

// `type` is master or worker.
void AddReplicas(const Field& replicas, const std::string& type, const WorkloadContext& context, Inventory& inventory,
                 JobTemplate& job) {
  replicas.DoubtKeysBut({"replicas", "restartPolicy", "template"});
  Labels labels{{"training.kubeflow.org/operator-name", "pytorchjob-controller"},
                {"training.kubeflow.org/job-name", context.name},
                {"training.kubeflow.org/replica-type", type}};
  if (type == "master") labels.emplace("training.kubeflow.org/job-role", type);
  const Field pod_template = replicas.Required("template", kExampleTemplate);
  Role role = ReadRole(pod_template, context, std::move(labels), inventory);
  role.suffix = "-" + type;
  role.indexed = true;
  role.replicas = ReadReplicas(replicas["replicas"]).value_or(1);
  if (type == "master" && role.replicas != 1) replicas["replicas"].Error("there must be one master", "set it to 1");

  PodTemplate& pod = *inventory.drafts.back().pod;
  if (!pod.containers.empty() &&
      std::ranges::find(pod.containers, "pytorch", &Container::name) == pod.containers.end()) {
    pod_template["spec"]["containers"].Error("there is no container named pytorch", "give the trainer that name");
  }
  // The first three are in the order of RestartPolicy. Under ExitCode the operator restarts pods, not the kubelet.
  constexpr auto kNeverRestarts = static_cast<std::size_t>(RestartPolicy::kNever);
  const std::size_t policy =
      StatedChoice(replicas["restartPolicy"], {"Always", "OnFailure", "Never", "ExitCode"}).value_or(1);
  pod.restart_policy = static_cast<RestartPolicy>(std::min(policy, kNeverRestarts));
  if (role.replicas == 0) return;
  if (policy == kNeverRestarts) job.retries.limit = 0;
  job.roles.push_back(std::move(role));
}

}  // namespace

ManifestWorkload ReadPyTorchJob(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const Field spec = object.Required("spec", "{pytorchReplicaSpecs: ...}");
  spec.DoubtKeysBut({"pytorchReplicaSpecs", "runPolicy", "elasticPolicy", "nprocPerNode"});
  JobTemplate job{.kind = "PyTorchJob", .has_controller = true};
  ReadRunPolicy(spec["runPolicy"], job);
  NoteElasticPolicy(spec["elasticPolicy"], job);

  // The operator takes the two names in any case.
  std::optional<Field> master, worker;
  const Field all = spec.Required("pytorchReplicaSpecs", "{Worker: {replicas: 2, template: ...}}");
  for (const Field& entry : all.Entries()) {
    const std::string type = LowerCase(entry.Key());
    if (type == "master" || type == "worker") {
      (type == "master" ? master : worker) = entry;
    } else {
      entry.Error("is not a replica type of a PyTorchJob", "use Master or Worker");
    }
  }
  std::vector<Field> templates;
  for (const std::optional<Field>& replicas : {master, worker}) {
    if (!replicas || !*replicas) continue;
    AddReplicas(*replicas, LowerCase(replicas->Key()), context, inventory, job);
    templates.push_back((*replicas)["template"]);
  }
  return MakeWorkload(object, templates, std::move(job), context, inventory);
}

}  // namespace fakefleet

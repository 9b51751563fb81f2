#include <algorithm>
#include <string>
#include <utility>

#include "models/core/ascii.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/workloads/job_policies.h"
#include "scenarios/kube/workloads/readers.h"

namespace fakefleet {
namespace {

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
void AddReplicas(const Field& replicas, const std::string& type, WorkloadBuilder& builder) {
  replicas.DoubtKeysBut({"replicas", "restartPolicy", "template"});
  Labels labels{{"training.kubeflow.org/operator-name", "pytorchjob-controller"},
                {"training.kubeflow.org/job-name", builder.context.name},
                {"training.kubeflow.org/replica-type", type}};
  if (type == "master") labels.emplace("training.kubeflow.org/job-role", type);
  const Field pod_template = replicas.Required("template", kExampleTemplate);
  Role role = builder.ReadRole(pod_template, std::move(labels));
  role.suffix = "-" + type;
  role.indexed = true;
  role.replicas = ReadReplicas(replicas["replicas"]).value_or(1);
  if (type == "master" && role.replicas != 1) replicas["replicas"].Error("there must be one master", "set it to 1");

  PodTemplate& pod = *builder.draft().pod;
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
  if (policy == kNeverRestarts) builder.job.retries.limit = 0;
  builder.job.roles.push_back(std::move(role));
}

}  // namespace

ManifestWorkload ReadPyTorchJob(WorkloadBuilder& builder) {
  const Field spec = builder.object.Required("spec", "{pytorchReplicaSpecs: ...}");
  spec.DoubtKeysBut({"pytorchReplicaSpecs", "runPolicy", "elasticPolicy", "nprocPerNode"});
  JobTemplate& job = builder.job;
  job.kind = "PyTorchJob";
  const Field policy = spec["runPolicy"];
  ReadRunPolicy(policy, job);
  job.client = ApiClient::kTrainingOperator;
  job.waits_until_enqueued = true;
  job.retries = {.limit = ReadRetries(policy["backoffLimit"]), .sums_container_restarts = true};
  job.deadline = ReadSeconds(policy["activeDeadlineSeconds"]);
  WarnIfStated(policy["schedulingPolicy"]["priorityClass"], job.kind, "the pods' own priority counts");
  NoteElasticPolicy(spec["elasticPolicy"], job);

  // The operator takes the two names in any case.
  std::optional<Field> master, worker;
  const Field all = spec.Required("pytorchReplicaSpecs", "{Worker: {replicas: 2, template: ...}}");
  for (const Field& entry : all.Entries()) {
    const std::string type = ascii::Lowercase(entry.Key());
    if (type == "master" || type == "worker") {
      (type == "master" ? master : worker) = entry;
    } else {
      entry.Error("is not a replica type of a PyTorchJob", "use Master or Worker");
    }
  }
  if (master && *master) AddReplicas(*master, "master", builder);
  if (worker && *worker) AddReplicas(*worker, "worker", builder);
  return builder.Finish();
}

}  // namespace fakefleet

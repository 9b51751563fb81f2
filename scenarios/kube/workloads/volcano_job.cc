#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/pods/pod_volumes.h"
#include "scenarios/kube/workloads/job_policies.h"
#include "scenarios/kube/workloads/readers.h"

namespace fakefleet {
namespace {

constexpr std::string_view kKind = "Volcano Job";
constexpr std::uint32_t kDefaultMaxRetry = 3;

// Of the job or of one task.
void WarnOfRules(const Field& holder) {
  WarnIfStated(holder["minSuccess"], kKind, "all its pods end together");
  WarnIfStated(holder["topologyPolicy"], kKind, "only Volcano's numa-aware plugin would read it");
  for (const char* key : {"networkTopology", "partitionPolicy"}) {
    WarnIfStated(holder[key], kKind, "the policy alone decides how close its pods are");
  }
}

// The job's volumes go into every pod.
void AddJobVolumes(const Field& volumes, PodDraft& draft) {
  for (const Field& volume : volumes.Items()) {
    const std::string claim(OptionalName(volume["volumeClaimName"], NameForm::kDnsSubdomain));
    if (claim.empty()) {
      AssumeIfStated(volume["volumeClaim"], RunsJobsWithStorage, kKind,
                     "pods are placed as if every node could mount it");
    } else {
      AddPodVolume({.name = fmt::format("job-volume-{}", draft.pod->volumes.size()), .claim_name = claim}, volume,
                   draft);
    }
  }
}

// A task's pods take the job's scheduler and priority unless they state their own.
void Inherit(const Field& spec, const Field& pod_spec, PodDraft& draft) {
  if (!IsStated(pod_spec["schedulerName"])) {
    const std::string_view scheduler = TextOrEmpty(spec["schedulerName"]);
    draft.pod->scheduler_name = scheduler.empty() ? "volcano" : scheduler;
    draft.scheduler_place = std::make_shared<const Location>(spec["schedulerName"].Locate());
  }
  const std::string_view priority = OptionalName(spec["priorityClassName"], NameForm::kDnsSubdomain);
  if (!priority.empty() && draft.priority.class_name.empty()) {
    draft.priority.class_name = priority;
    draft.priority.place = std::make_shared<const Location>(spec["priorityClassName"].Locate());
  }
}

std::uint32_t ReadMinAvailable(const Field& field, std::uint32_t replicas, std::uint32_t otherwise) {
  const auto stated = ReadReplicas(field);
  if (stated > replicas)
    field.Error(fmt::format("is more than the {} replicas", replicas), "lower it, or add replicas");
  return stated.value_or(otherwise);
}

}  // namespace

ManifestWorkload ReadVolcanoJob(WorkloadBuilder& builder) {
  const Field spec = builder.object.Required("spec", "{tasks: [...]}");
  spec.DoubtKeysBut({"schedulerName", "minAvailable", "volumes", "tasks", "policies", "plugins", "runningEstimate",
                     "queue", "maxRetry", "ttlSecondsAfterFinished", "priorityClassName", "minSuccess",
                     "networkTopology"});
  WarnOfRules(spec);
  const std::uint32_t retries = ReadRetries(spec["maxRetry"]).value_or(0);
  JobTemplate& job = builder.job;
  job.kind = "VolcanoJob";
  job.client = ApiClient::kVolcanoControllers;
  job.waits_until_enqueued = true;
  // Volcano counts only the restarts of its own making.
  job.retries = {.limit = retries == 0 ? kDefaultMaxRetry : retries, .counts_container_restarts = false};
  job.queue = IsStated(spec["queue"]) ? TextOrEmpty(spec["queue"]) : "default";

  const Field tasks = spec.Required("tasks", "[{name: worker, replicas: 2, template: ...}]");
  if (tasks.IsList() && tasks.Items().empty()) tasks.Error("no task is specified", "add at least one");
  std::set<std::string> names;
  std::uint32_t needed = 0;
  for (const Field& task : tasks.Items()) {
    task.DoubtKeysBut({"name", "replicas", "minAvailable", "template", "policies", "topologyPolicy", "maxRetry",
                       "dependsOn", "partitionPolicy"});
    WarnOfRules(task);
    std::string name(OptionalName(task["name"], NameForm::kDnsLabel));
    if (name.empty()) name = fmt::format("default{}", builder.templates.size());
    if (!names.insert(name).second) task["name"].Error("another task has this name", "rename one of them");
    const Field pod_template = task.Required("template", kExampleTemplate);
    Role role = builder.ReadRole(pod_template, {{"volcano.sh/job-name", builder.context.name},
                                                {"volcano.sh/job-namespace", job.namespace_name},
                                                {"volcano.sh/queue-name", job.queue},
                                                {"volcano.sh/task-spec", name}});
    Inherit(spec, pod_template["spec"], builder.draft());
    AddJobVolumes(spec["volumes"], builder.draft());
    ReadLifecyclePolicies(std::array{task["policies"], spec["policies"]}, role, job);
    builder.NoteStartOrder(task["dependsOn"]);
    role.suffix = "-" + name;
    role.indexed = true;
    role.replicas = ReadReplicas(task["replicas"]).value_or(0);
    needed += ReadMinAvailable(task["minAvailable"], role.replicas, role.replicas);
    if (role.replicas > 0) job.roles.push_back(std::move(role));
    if (!builder.CheckPodCount(task)) break;
  }
  // Volcano cannot tell a zero from an absent value.
  const std::uint32_t stated = ReadMinAvailable(spec["minAvailable"], job.group_size(), 0);
  job.gang.min_members = std::max(1U, stated == 0 ? needed : stated);
  return builder.Finish();
}

}  // namespace fakefleet

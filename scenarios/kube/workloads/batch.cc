#include "scenarios/kube/workloads/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/kube/fields.h"
#include "scenarios/kube/names.h"
#include "scenarios/kube/workloads/common.h"

namespace fakefleet {
namespace {

constexpr std::uint32_t kDefaultBackoffLimit = 6;
constexpr std::string_view kExclusiveTopology = "alpha.jobset.sigs.k8s.io/exclusive-topology";

struct JobSpec {
  std::uint32_t parallelism = 1, completions = 1;
  std::optional<std::uint32_t> backoff_limit;
  std::optional<Duration> deadline;
};

JobSpec ReadJobSpec(const Field& spec) {
  spec.DoubtKeysBut({"template", "parallelism", "completions", "completionMode", "backoffLimit", "suspend",
                     "activeDeadlineSeconds", "ttlSecondsAfterFinished", "selector", "manualSelector",
                     "podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "maxFailedIndexes",
                     "podReplacementPolicy", "managedBy"});
  WarnIfStated(spec["podFailurePolicy"], "Job", "every lost pod counts towards backoffLimit");
  WarnIfStated(spec["successPolicy"], "Job", "it needs all its completions");
  WarnIfStated(spec["backoffLimitPerIndex"], "Job", "only backoffLimit ends its retries");
  StatedChoice(spec["completionMode"], {"NonIndexed", "Indexed"});
  JobSpec read{.parallelism = ReadReplicas(spec["parallelism"]).value_or(1),
               .backoff_limit = ReadRetries(spec["backoffLimit"]),
               .deadline = ReadSeconds(spec["activeDeadlineSeconds"])};
  read.completions = ReadReplicas(spec["completions"]).value_or(std::max(read.parallelism, 1U));
  if (!read.backoff_limit && !spec["backoffLimitPerIndex"]) read.backoff_limit = kDefaultBackoffLimit;
  return read;
}

void RefuseAlways(const Field& pod_template, const PodTemplate& pod) {
  const Field spec = pod_template["spec"];
  const Field policy = spec["restartPolicy"];
  if (!spec.IsMap() || pod.restart_policy != RestartPolicy::kAlways) return;
  if (IsStated(policy) && TextOrEmpty(policy) != "Always") return;  // It has its own error.
  policy.Error("the pods of a Job must end", "set it to OnFailure or Never");
}

// Names that a controller puts into its pods' labels.
void CheckNameFitsALabel(const Field& object, const WorkloadContext& context) {
  constexpr std::size_t kLongestLabelValue = 63;
  if (context.is_template || context.name.size() <= kLongestLabelValue) return;
  object["metadata"]["name"].Error("must be no more than 63 characters, as it labels the pods", "shorten it");
}

// Adds a role for each Job of one entry of replicatedJobs.
void AddReplicatedJob(const Field& entry, std::uint32_t set_restarts, const WorkloadContext& context,
                      Inventory& inventory, JobTemplate& set) {
  entry.DoubtKeysBut({"name", "groupName", "template", "replicas", "dependsOn"});
  WarnIfStated(entry["dependsOn"], "JobSet", "all its Jobs start together");
  const std::string name(RequiredName(entry, "name", NameForm::kDnsLabel, "workers"));
  const Field spec = entry.Required("template", "{spec: {template: ...}}").Required("spec", "{template: ...}");
  const JobSpec job = ReadJobSpec(spec);
  if (job.completions > job.parallelism) {
    spec["completions"].Warn("in a JobSet, completions beyond the parallelism are not modelled: each pod runs once");
  }
  const Field pod_template = spec.Required("template", kExampleTemplate);
  Role role = ReadRole(
      pod_template, context,
      {{"jobset.sigs.k8s.io/jobset-name", context.name}, {"jobset.sigs.k8s.io/replicatedjob-name", name}}, inventory);
  PodTemplate& pod = *inventory.drafts.back().pod;
  if (!IsStated(pod_template["spec"]["restartPolicy"])) pod.restart_policy = RestartPolicy::kOnFailure;
  RefuseAlways(pod_template, pod);
  role.indexed = true;
  role.replicas = std::min(job.parallelism, job.completions);

  const std::uint32_t jobs = ReadReplicas(entry["replicas"]).value_or(1);
  for (std::uint32_t index = 0; index < jobs && role.replicas > 0; ++index) {
    role.suffix = fmt::format("-{}-{}", name, index);
    set.roles.push_back(role);
  }
  if (job.deadline) set.deadline = std::min(*job.deadline, set.deadline.value_or(kForever));
  if (job.backoff_limit) {
    // Each restart of the set gives its Jobs their retries afresh.
    const std::int64_t retries = ((std::int64_t{*job.backoff_limit} + 1) * (std::int64_t{set_restarts} + 1)) - 1;
    set.backoff_limit = std::min<std::int64_t>(retries, set.backoff_limit.value_or(kMaxInt32));
  }
}

void WarnOfJobSetRules(const Field& object) {
  const Field spec = object["spec"];
  WarnIfStated(object["metadata"]["annotations"][kExclusiveTopology], "JobSet", "its Jobs may share a domain");
  WarnIfStated(spec["successPolicy"]["targetReplicatedJobs"], "JobSet", "all its pods end together");
  WarnIfStated(spec["failurePolicy"]["rules"], "JobSet", "every failure counts towards maxRestarts");
  WarnIfStated(spec["volumeClaimPolicies"], "JobSet", "pods are placed as if every node could mount the volumes");
  const Field order = spec["startupPolicy"]["startupPolicyOrder"];
  if (StatedChoice(order, {"AnyOrder", "InOrder"}) == 1U) WarnIfStated(order, "JobSet", "all its Jobs start together");
}

}  // namespace

ManifestWorkload ReadJob(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const Field spec = object.Required("spec", fmt::format("{{template: {}}}", kExampleTemplate));
  const JobSpec read = ReadJobSpec(spec);
  if (spec["completionMode"].Scalar() == "Indexed" && spec["parallelism"] && !spec["completions"]) {
    spec["completions"].Error("is required when completionMode is Indexed", "set it to the number of indexes");
  }
  CheckNameFitsALabel(object, context);
  const Field pod_template = spec.Required("template", kExampleTemplate);
  Labels labels;
  if (!spec["manualSelector"].Boolean().value_or(false)) {
    labels = {{"batch.kubernetes.io/job-name", context.name}, {"job-name", context.name}};
  }
  Role role = ReadRole(pod_template, context, std::move(labels), inventory);
  RefuseAlways(pod_template, *role.pod);
  role.indexed = true;
  role.replicas = std::min(read.parallelism, read.completions);
  return MakeWorkload(object, {&pod_template, 1},
                      {.kind = "Job",
                       .roles = {std::move(role)},
                       .style = JobStyle::kBatch,
                       .completions = read.completions,
                       .backoff_limit = read.backoff_limit,
                       .deadline = read.deadline,
                       .suspended = spec["suspend"].Boolean().value_or(false)},
                      context, inventory);
}

ManifestWorkload ReadJobSet(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const Field spec = object.Required("spec", "{replicatedJobs: [...]}");
  spec.DoubtKeysBut({"replicatedJobs", "network", "successPolicy", "failurePolicy", "startupPolicy", "suspend",
                     "coordinator", "managedBy", "ttlSecondsAfterFinished", "volumeClaimPolicies"});
  WarnOfJobSetRules(object);
  CheckNameFitsALabel(object, context);
  JobTemplate set{
      .kind = "JobSet", .style = JobStyle::kTraining, .suspended = spec["suspend"].Boolean().value_or(false)};
  const std::uint32_t restarts = ReadRetries(spec["failurePolicy"]["maxRestarts"]).value_or(0);
  std::vector<Field> templates;
  std::set<std::string_view> names;
  for (const Field& entry : spec.Required("replicatedJobs", "[{name: workers, template: ...}]").Items()) {
    if (!names.insert(TextOrEmpty(entry["name"])).second) {
      entry["name"].Error("another replicated job has this name", "rename one of them");
    }
    WarnIfStated(entry["template"]["metadata"]["annotations"][kExclusiveTopology], "JobSet",
                 "its Jobs may share a domain");
    AddReplicatedJob(entry, restarts, context, inventory, set);
    templates.insert(templates.end(), {entry["template"], entry["template"]["spec"]["template"]});
    if (!CheckPodCount(entry, set)) break;
  }
  return MakeWorkload(object, templates, std::move(set), context, inventory);
}

}  // namespace fakefleet

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/workloads/job_policies.h"
#include "scenarios/kube/workloads/readers.h"

namespace fakefleet {
namespace {

constexpr std::uint32_t kDefaultBackoffLimit = 6;
constexpr Backoff kJobBackoff{.first = std::chrono::seconds{10}, .longest = std::chrono::minutes{6}};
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
void CheckNameFitsALabel(const WorkloadBuilder& builder) {
  constexpr std::size_t kLongestLabelValue = 63;
  if (builder.context.is_template || builder.context.name.size() <= kLongestLabelValue) return;
  builder.object["metadata"]["name"].Error("must be no more than 63 characters, as it labels the pods", "shorten it");
}

// A JobSet is one job here, so of the rules that act on one of its Jobs, only those that ignore a loss are modelled.
void ReadSetFailureRules(const Field& job_spec, const Field& set_rules, Role& role, JobTemplate& set) {
  const Field policy = job_spec["podFailurePolicy"];
  ReadPodFailurePolicy(policy, role, set);
  const Field counting = HoldsAnything(set_rules) ? set_rules : job_spec["backoffLimitPerIndex"];
  for (LossAction* const action : {&role.on_disruption, &role.on_deletion, &role.on_failure}) {
    if (*action == LossAction::kIgnore || (*action == LossAction::kCount && !counting)) continue;
    *action = LossAction::kUnknown;
    set.unknown_loss_warning =
        RunWarning(counting ? counting : policy,
                   "a pod of a JobSet was lost, and this rule is not modelled: the loss counts towards its retries",
                   "state its retries with backoffLimit and maxRestarts alone");
  }
}

// Adds a role for each Job of one entry of replicatedJobs.
void AddReplicatedJob(const Field& entry, const Field& set_rules, std::uint32_t set_restarts,
                      WorkloadBuilder& builder) {
  JobTemplate& set = builder.job;
  entry.DoubtKeysBut({"name", "groupName", "template", "replicas", "dependsOn"});
  builder.NoteStartOrder(entry["dependsOn"]);
  for (const Field& dependency : entry["dependsOn"].Items()) {
    if (dependency["status"].Scalar() != "Complete") continue;
    Assume(dependency, RunsJobs, "Jobs of a JobSet that follow each other are not modelled: all run together",
           "give each as a Job with a duration of its own");
  }
  const std::string name(RequiredName(entry, "name", NameForm::kDnsLabel, "workers"));
  const Field spec = entry.Required("template", "{spec: {template: ...}}").Required("spec", "{template: ...}");
  const JobSpec job = ReadJobSpec(spec);
  if (job.completions > job.parallelism) {
    Assume(spec["completions"], RunsJobs,
           "in a JobSet, completions beyond the parallelism are not modelled: each pod runs once",
           "make the two equal, or give it as a Job");
  }
  const Field pod_template = spec.Required("template", kExampleTemplate);
  builder.templates.push_back(entry["template"]);
  Role role = builder.ReadRole(pod_template, {{"jobset.sigs.k8s.io/jobset-name", builder.context.name},
                                              {"jobset.sigs.k8s.io/replicatedjob-name", name}});
  PodTemplate& pod = *builder.draft().pod;
  if (!IsStated(pod_template["spec"]["restartPolicy"])) pod.restart_policy = RestartPolicy::kOnFailure;
  RefuseAlways(pod_template, pod);
  role.indexed = true;
  role.replicas = std::min(job.parallelism, job.completions);
  ReadSetFailureRules(spec, set_rules, role, set);

  const std::uint32_t jobs = ReadReplicas(entry["replicas"]).value_or(1);
  for (std::uint32_t index = 0; index < jobs && role.replicas > 0; ++index) {
    role.suffix = fmt::format("-{}-{}", name, index);
    set.roles.push_back(role);
  }
  if (job.deadline) set.deadline = std::min(*job.deadline, set.deadline.value_or(kForever));
  if (job.backoff_limit) {
    // Each restart of the set gives its Jobs their retries afresh.
    const std::int64_t retries = ((std::int64_t{*job.backoff_limit} + 1) * (std::int64_t{set_restarts} + 1)) - 1;
    set.retries.limit = std::min<std::int64_t>(retries, set.retries.limit.value_or(kMaxInt32));
  }
}

void ReadJobSetRules(const Field& spec, WorkloadBuilder& builder) {
  WarnIfStated(builder.object["metadata"]["annotations"][kExclusiveTopology], "JobSet", "its Jobs may share a domain");
  WarnIfStated(spec["successPolicy"]["targetReplicatedJobs"], "JobSet", "all its pods end together");
  WarnIfStated(spec["failurePolicy"]["rules"], "JobSet", "every failure counts towards maxRestarts");
  WarnIfStated(spec["volumeClaimPolicies"], "JobSet", "pods are placed as if every node could mount the volumes");
  const Field order = spec["startupPolicy"]["startupPolicyOrder"];
  const bool is_in_order = StatedChoice(order, {"AnyOrder", "InOrder"}) == 1U;
  if (is_in_order && spec["replicatedJobs"].Items().size() > 1) builder.NoteStartOrder(order);
}

}  // namespace

ManifestWorkload ReadJob(WorkloadBuilder& builder) {
  const Field spec = builder.object.Required("spec", fmt::format("{{template: {}}}", kExampleTemplate));
  const JobSpec read = ReadJobSpec(spec);
  if (spec["completionMode"].Scalar() == "Indexed" && spec["parallelism"] && !spec["completions"]) {
    spec["completions"].Error("is required when completionMode is Indexed", "set it to the number of indexes");
  }
  CheckNameFitsALabel(builder);
  const Field pod_template = spec.Required("template", kExampleTemplate);
  Labels labels;
  if (!spec["manualSelector"].Boolean().value_or(false)) {
    labels = {{"batch.kubernetes.io/job-name", builder.context.name}, {"job-name", builder.context.name}};
  }
  JobTemplate& job = builder.job;
  Role& role = job.roles.emplace_back(builder.ReadRole(pod_template, std::move(labels)));
  RefuseAlways(pod_template, *role.pod);
  role.indexed = true;
  job.kind = "Job";
  job.retries = {.limit = read.backoff_limit,
                 .limit_per_group = ReadRetries(spec["backoffLimitPerIndex"]),
                 .counts_every_pod = true,
                 .backoff = kJobBackoff};
  job.groups = Groups{.at_once = std::min(read.parallelism, read.completions),
                      .completions = read.completions,
                      .success_rules = ReadSuccessPolicy(spec["successPolicy"], read.completions),
                      .max_failed = ReadRetries(spec["maxFailedIndexes"])};
  job.deadline = read.deadline;
  job.suspended = spec["suspend"].Boolean().value_or(false);
  ReadPodFailurePolicy(spec["podFailurePolicy"], role, job);
  return builder.Finish();
}

ManifestWorkload ReadJobSet(WorkloadBuilder& builder) {
  const Field spec = builder.object.Required("spec", "{replicatedJobs: [...]}");
  spec.DoubtKeysBut({"replicatedJobs", "network", "successPolicy", "failurePolicy", "startupPolicy", "suspend",
                     "coordinator", "managedBy", "ttlSecondsAfterFinished", "volumeClaimPolicies"});
  CheckNameFitsALabel(builder);
  builder.job.kind = "JobSet";
  builder.job.suspended = spec["suspend"].Boolean().value_or(false);
  ReadJobSetRules(spec, builder);
  const std::uint32_t restarts = ReadRetries(spec["failurePolicy"]["maxRestarts"]).value_or(0);
  std::set<std::string_view> names;
  for (const Field& entry : spec.Required("replicatedJobs", "[{name: workers, template: ...}]").Items()) {
    if (!names.insert(TextOrEmpty(entry["name"])).second) {
      entry["name"].Error("another replicated job has this name", "rename one of them");
    }
    WarnIfStated(entry["template"]["metadata"]["annotations"][kExclusiveTopology], "JobSet",
                 "its Jobs may share a domain");
    AddReplicatedJob(entry, spec["failurePolicy"]["rules"], restarts, builder);
    if (!builder.CheckPodCount(entry)) break;
  }
  return builder.Finish();
}

}  // namespace fakefleet

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/workloads/job_policies.h"
#include "scenarios/kube/workloads/readers.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::uint32_t kDefaultBackoffLimit = 6;
constexpr Backoff kJobApiBackoff{.first = std::chrono::seconds{1}, .longest = std::chrono::minutes{1}};
constexpr Backoff kJobBackoff{.first = std::chrono::seconds{10}, .longest = std::chrono::minutes{10}};
constexpr std::string_view kExclusiveTopology = "alpha.jobset.sigs.k8s.io/exclusive-topology";

struct JobSpec {
  std::uint32_t parallelism = 1, completions = 1;
  std::optional<std::uint32_t> backoff_limit;
  std::optional<Duration> deadline;
  bool replaces_terminating_pods = false;
};

// A podFailurePolicy must see how the pod ends.
bool ReplacesTerminatingPods(const Field& spec) {
  const Field policy = spec["podReplacementPolicy"];
  const std::optional<std::size_t> stated = policy.Choice({"TerminatingOrFailed", "Failed"});
  if (!spec["podFailurePolicy"]) return stated != 1U;
  if (stated == 0U) policy.Error("must be Failed beside a podFailurePolicy", "write Failed, or remove it");
  return false;
}

JobSpec ReadJobSpec(const Field& spec) {
  spec.DoubtKeysBut({"template", "parallelism", "completions", "completionMode", "backoffLimit", "suspend",
                     "activeDeadlineSeconds", "ttlSecondsAfterFinished", "selector", "manualSelector",
                     "podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "maxFailedIndexes",
                     "podReplacementPolicy", "managedBy"});
  StatedChoice(spec["completionMode"], {"NonIndexed", "Indexed"});
  JobSpec read{.parallelism = ReadReplicas(spec["parallelism"]).value_or(1),
               .backoff_limit = ReadRetries(spec["backoffLimit"]),
               .deadline = ReadSeconds(spec["activeDeadlineSeconds"]),
               .replaces_terminating_pods = ReplacesTerminatingPods(spec)};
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

void CheckHostNames(const WorkloadBuilder& builder, std::uint32_t completions) {
  const std::string& name = builder.context.name;
  if (builder.context.is_template || completions == 0 || !HasForm(name, NameForm::kLabelValue)) return;
  const std::string host = fmt::format("{}-{}", name, completions - 1);
  if (!HasForm(name, NameForm::kDnsSubdomain) || HasForm(host, NameForm::kDnsLabel)) return;
  builder.object["metadata"]["name"].Error(
      fmt::format("the hostname {} of an Indexed Job's pod is not a DNS label", Quote(host)),
      "choose a name that has no dots and keeps the hostname within 63 characters");
}

// A Job that was read back from a cluster has the selector that the API server generated.
void CheckJobSelector(const Field& spec, const Labels& labels) {
  const std::optional<LabelSelector> selector = ReadLabelSelector(spec["selector"]);
  const auto is_generated = [](const Requirement& each) {
    const std::string_view key = std::string_view(each.key).substr(each.key.find('/') + 1);
    return key == "controller-uid" || key == "job-name";
  };
  if (!spec["manualSelector"].Boolean().value_or(false)) {
    if (!selector || std::ranges::all_of(selector->requirements, is_generated)) return;
    spec["selector"].Error("`selector` not auto-generated", "remove it, or set manualSelector: true");
  } else if (!selector) {
    spec["selector"].Error("is required with manualSelector", "add one, or remove manualSelector");
  } else if (!selector->Matches(labels) && spec["template"]) {
    spec["template"]["metadata"]["labels"].Error("`selector` does not match template `labels`",
                                                 "give the template the labels that spec.selector asks for");
  }
}

// What the set does when a Job of the replicated job `name` fails for `reason`. The first rule that matches applies.
ChildFailure AnswerOfSet(const Field& rules, std::string_view name, std::string_view reason, JobTemplate& set) {
  const auto admits = [](const Field& list, std::string_view word) {
    return list.Items().empty() || std::ranges::count(list.Texts(), word) > 0;
  };
  for (const Field& rule : rules.Items()) {
    if (!admits(rule["targetReplicatedJobs"], name) || !admits(rule["onJobFailureReasons"], reason)) continue;
    const std::string_view action =
        HoldsAnything(rule["onJobFailureMessagePatterns"]) ? "" : TextOrEmpty(rule["action"]);
    if (action == "FailJobSet") return ChildFailure::kFailJob;
    if (action == "RestartJobSet") return ChildFailure::kRestart;
    if (action == "RestartJobSetAndIgnoreMaxRestarts") return ChildFailure::kRestartUncounted;
    set.unknown_loss_warning =
        RunWarning(rule, "a Job of a JobSet failed, and this rule is not modelled: the set restarts whole",
                   "use FailJobSet, RestartJobSet or RestartJobSetAndIgnoreMaxRestarts, with no message patterns");
    return ChildFailure::kUnknown;
  }
  return ChildFailure::kRestart;
}

// The pods of a JobSet work together here, so no index of one of its Jobs can fail while the others go on.
void ReadSetFailureRules(const Field& job_spec, Role& role, JobTemplate& set) {
  const std::string earlier = set.unknown_loss_warning;
  ReadPodFailurePolicy(job_spec["podFailurePolicy"], role, set);
  const Field per_index = job_spec["backoffLimitPerIndex"];
  const auto actions = {&role.on_disruption, &role.on_deletion, &role.on_failure};
  if (std::ranges::none_of(actions, [](const LossAction* each) { return *each == LossAction::kUnknown; })) {
    set.unknown_loss_warning = earlier;
  }
  for (LossAction* const action : actions) {
    if (*action != LossAction::kFailGroup && (*action != LossAction::kCount || !per_index)) continue;
    *action = LossAction::kUnknown;
    set.unknown_loss_warning =
        RunWarning(per_index ? per_index : job_spec["podFailurePolicy"],
                   "a pod of a JobSet was lost, and this rule is not modelled: the loss counts towards its retries",
                   "state its retries with backoffLimit and maxRestarts alone");
  }
}

// Adds a role for each Job of one entry of replicatedJobs.
void AddReplicatedJob(const Field& entry, const Field& set_rules, WorkloadBuilder& builder) {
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
  role.replaced_while_terminating = job.replaces_terminating_pods;
  role.child = {.retries = job.backoff_limit,
                .deadline = job.deadline,
                .past_retries = AnswerOfSet(set_rules, name, "BackoffLimitExceeded", set),
                .past_deadline = AnswerOfSet(set_rules, name, "DeadlineExceeded", set),
                .by_policy = AnswerOfSet(set_rules, name, "PodFailurePolicy", set)};
  ReadSetFailureRules(spec, role, set);

  const std::uint32_t jobs = ReadReplicas(entry["replicas"]).value_or(1);
  for (std::uint32_t index = 0; index < jobs && role.replicas > 0; ++index) {
    role.suffix = fmt::format("-{}-{}", name, index);
    set.roles.push_back(role);
  }
  if (job.deadline) set.deadline = std::min(*job.deadline, set.deadline.value_or(kForever));
}

void ReadJobSetRules(const Field& spec, WorkloadBuilder& builder) {
  WarnIfStated(builder.object["metadata"]["annotations"][kExclusiveTopology], "JobSet", "its Jobs may share a domain");
  WarnIfStated(spec["successPolicy"]["targetReplicatedJobs"], "JobSet", "all its pods end together");
  AssumeIfStated(spec["volumeClaimPolicies"], RunsJobsWithStorage, "JobSet",
                 "pods are placed as if every node could mount the volumes");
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
  if (spec["completionMode"].Scalar() == "Indexed") CheckHostNames(builder, read.completions);
  const Field pod_template = spec.Required("template", kExampleTemplate);
  Labels labels;
  if (!spec["manualSelector"].Boolean().value_or(false)) {
    labels = {{"batch.kubernetes.io/job-name", builder.context.name}, {"job-name", builder.context.name}};
  }
  JobTemplate& job = builder.job;
  Role& role = job.roles.emplace_back(builder.ReadRole(pod_template, std::move(labels)));
  RefuseAlways(pod_template, *role.pod);
  CheckJobSelector(spec, role.pod->labels);
  role.indexed = true;
  role.replaced_while_terminating = read.replaces_terminating_pods;
  job.kind = "Job";
  job.client = ApiClient::kJobController;
  job.refusal_backoff = kJobApiBackoff;
  const auto so_far = [&](std::string_view count) {
    return builder.context.is_template ? 0 : ReadRetries(builder.object["status"][count]).value_or(0);
  };
  job.retries = {.limit = read.backoff_limit,
                 .limit_per_group = ReadRetries(spec["backoffLimitPerIndex"]),
                 .counts_every_pod = true,
                 .sums_container_restarts = true,
                 .backoff = kJobBackoff};
  if (job.retries.limit) *job.retries.limit -= std::min(*job.retries.limit, so_far("failed"));
  job.groups = Groups{.at_once = std::min(read.parallelism, read.completions),
                      .completions = read.completions,
                      .success_rules = ReadSuccessPolicy(spec["successPolicy"], read.completions),
                      .max_failed = ReadRetries(spec["maxFailedIndexes"])};
  if (!spec["completions"]) job.groups->work_queue = so_far("succeeded") > 0 ? WorkQueue::kDrained : WorkQueue::kOpen;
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
  builder.job.client = ApiClient::kJobController;
  builder.job.refusal_backoff = kJobApiBackoff;
  builder.job.retries = {.limit = ReadRetries(spec["failurePolicy"]["maxRestarts"]).value_or(0),
                         .sums_container_restarts = true,
                         .backoff = kJobBackoff};
  std::set<std::string_view> names;
  for (const Field& entry : spec.Required("replicatedJobs", "[{name: workers, template: ...}]").Items()) {
    if (!names.insert(TextOrEmpty(entry["name"])).second) {
      entry["name"].Error("another replicated job has this name", "rename one of them");
    }
    WarnIfStated(entry["template"]["metadata"]["annotations"][kExclusiveTopology], "JobSet",
                 "its Jobs may share a domain");
    AddReplicatedJob(entry, spec["failurePolicy"]["rules"], builder);
    if (!builder.CheckPodCount(entry)) break;
  }
  return builder.Finish();
}

}  // namespace fakefleet

#include "scenarios/kube/workloads/job_policies.h"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>

#include "models/core/ascii.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

// A container that is stopped from outside dies of SIGKILL or SIGTERM, or its end is never reported.
constexpr std::array kExitCodesOfDisruption{0, 137, 143};
constexpr auto kExitCodesOfFailure = std::views::iota(1, 256);

struct LossRule {
  LossAction action = LossAction::kUnknown;
  std::function<bool(bool is_disrupted, int exit_code)> matches;
};

// The first rule that matches applies. The input does not say how a container exits, so an action is known only if
// every possible code leads to it.
LossAction ActionOf(std::span<const LossRule> rules, bool is_disrupted, const auto& codes) {
  const auto action_for = [&](int code) {
    const auto rule = std::ranges::find_if(rules, [&](const LossRule& r) { return r.matches(is_disrupted, code); });
    return rule == rules.end() ? LossAction::kCount : rule->action;
  };
  const LossAction first = action_for(codes.front());
  return std::ranges::all_of(codes, [&](int code) { return action_for(code) == first; }) ? first : LossAction::kUnknown;
}

LossRule ReadFailureRule(const Field& field) {
  constexpr std::array kActions{LossAction::kCount, LossAction::kIgnore, LossAction::kFailGroup, LossAction::kFailJob};
  field.DoubtKeysBut({"action", "onExitCodes", "onPodConditions", "name"});
  const LossAction action =
      kActions.at(field.Required("action", "Ignore").Choice({"Count", "Ignore", "FailIndex", "FailJob"}).value_or(0));
  bool on_disruption = false;
  for (const Field& pattern : field["onPodConditions"].Items()) {
    on_disruption |=
        TextOrEmpty(pattern["type"]) == "DisruptionTarget" && pattern["status"].Scalar().value_or("True") == "True";
  }
  const Field on_codes = field["onExitCodes"];
  if (!on_codes) return {action, [=](bool is_disrupted, int /*code*/) { return is_disrupted && on_disruption; }};
  const bool is_in = on_codes.Required("operator", "In").Choice({"In", "NotIn"}) == 0U;
  std::set<int> codes;
  for (const Field& code : on_codes["values"].Items()) codes.insert(ReadInt32(code).value_or(0));
  return {action, [=](bool /*is_disrupted*/, int code) { return code != 0 && codes.contains(code) == is_in; }};
}

LossRule ReadLifecycleRule(const Field& field) {
  field.DoubtKeysBut({"action", "event", "events", "exitCode", "timeout"});
  std::vector<std::string> events = field["events"].Texts();
  events.emplace_back(TextOrEmpty(field["event"]));
  LossRule rule{.matches = [events, exit_code = ReadInt32(field["exitCode"])](bool is_disrupted, int code) {
    return exit_code == code || std::ranges::count(events, is_disrupted ? "PodEvicted" : "PodFailed") > 0 ||
           std::ranges::count(events, "*") > 0;
  }};
  const std::string_view action = TextOrEmpty(field["action"]);
  if (action == "RestartJob") rule.action = LossAction::kRestartGroup;
  if (action == "RestartPod") rule.action = LossAction::kCount;
  if (action == "AbortJob" || action == "TerminateJob") rule.action = LossAction::kFailJob;
  if (field["timeout"]) rule.action = LossAction::kUnknown;
  if (field["timeout"] && std::ranges::count(events, "PodPending") > 0) {
    Assume(field["timeout"], RunsJobs, "a policy on PodPending is not modelled: the job waits without limit",
           "remove the policy");
  }
  return rule;
}

// "1,3-5" is the indexes 1, 3, 4 and 5.
std::vector<IndexRange> ReadIndexRanges(const Field& field, std::uint32_t completions) {
  std::vector<IndexRange> ranges;
  for (std::string_view rest = TextOrEmpty(field); !rest.empty();) {
    std::string_view item = ascii::TakeUntil(rest, ',');
    const std::string_view from = ascii::TakeDigits(item);
    const std::string_view to = ascii::Take(item, '-') ? ascii::TakeDigits(item) : from;
    const double first = ascii::ValueOf(from);
    const double last = ascii::ValueOf(to);
    if (from.empty() || to.empty() || !item.empty() || first > last || last >= completions ||
        (!ranges.empty() && first <= ranges.back().last)) {
      field.Error("must list indexes below the completions, in rising order", "write it as in \"0,2-3\"");
      break;
    }
    ranges.push_back({.first = static_cast<std::uint32_t>(first), .last = static_cast<std::uint32_t>(last)});
  }
  return ranges;
}

}  // namespace

void ReadPodFailurePolicy(const Field& policy, Role& role, JobTemplate& job) {
  if (!policy) return;
  policy.DoubtKeysBut({"rules"});
  std::vector<LossRule> rules;
  for (const Field& rule : policy["rules"].Items()) rules.push_back(ReadFailureRule(rule));
  role.on_disruption = role.on_deletion = ActionOf(rules, /*is_disrupted=*/true, kExitCodesOfDisruption);
  role.on_failure = ActionOf(rules, /*is_disrupted=*/false, kExitCodesOfFailure);
  job.unknown_loss_warning = RunWarning(
      policy, "a pod was lost whose exit code decides which rule applies, and it counts towards backoffLimit",
      "remove the rules on exit codes");
}

void ReadLifecyclePolicies(std::span<const Field> lists, Role& role, JobTemplate& job) {
  std::vector<LossRule> rules;
  for (const Field& list : lists) {
    for (const Field& rule : list.Items()) rules.push_back(ReadLifecycleRule(rule));
  }
  if (rules.empty()) return;
  role.on_disruption = role.on_deletion = ActionOf(rules, /*is_disrupted=*/true, std::array{0});
  // A container that its kubelet restarts does not fail its pod.
  if (role.pod->restart_policy == RestartPolicy::kNever) {
    role.on_failure = ActionOf(rules, /*is_disrupted=*/false, kExitCodesOfFailure);
  }
  if (role.on_disruption != LossAction::kUnknown && role.on_failure != LossAction::kUnknown) return;
  job.unknown_loss_warning = RunWarning(
      *std::ranges::find_if(lists, IsStated), "a pod was lost whose policy is not modelled, so it alone is replaced",
      "use RestartJob, RestartPod, AbortJob or TerminateJob, with no exitCode or timeout");
}

void ReadRunPolicy(const Field& policy, JobTemplate& job) {
  policy.DoubtKeysBut({"cleanPodPolicy", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "backoffLimit",
                       "schedulingPolicy", "suspend", "managedBy"});
  job.suspended = policy["suspend"].Boolean().value_or(false);
  const Field gang = policy["schedulingPolicy"];
  gang.DoubtKeysBut({"minAvailable", "queue", "minResources", "priorityClass", "scheduleTimeoutSeconds"});
  job.gang.min_members = ReadReplicas(gang["minAvailable"]);
  job.gang.min_resources = ReadResources(gang["minResources"]);
  const auto timeout = ReadSeconds(gang["scheduleTimeoutSeconds"]);
  if (timeout > Duration{}) job.gang.permit_timeout = timeout;
  job.queue = TextOrEmpty(gang["queue"]);
}

std::vector<SuccessRule> ReadSuccessPolicy(const Field& policy, std::uint32_t completions) {
  policy.DoubtKeysBut({"rules"});
  std::vector<SuccessRule> rules;
  for (const Field& field : policy["rules"].Items()) {
    field.DoubtKeysBut({"succeededIndexes", "succeededCount"});
    SuccessRule& rule =
        rules.emplace_back(SuccessRule{.indexes = ReadIndexRanges(field["succeededIndexes"], completions)});
    if (rule.indexes.empty()) rule.indexes.push_back({.last = completions - 1});
    for (const IndexRange& range : rule.indexes) rule.count += range.last - range.first + 1;
    rule.count = static_cast<std::uint32_t>(field["succeededCount"].Integer(1, rule.count).value_or(rule.count));
  }
  return rules;
}

}  // namespace fakefleet

#include "scenarios/kube/workloads/job_policies.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>

#include "models/core/ascii.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

// A container that is stopped from outside dies of SIGKILL or SIGTERM, or its end is never reported.
constexpr std::array kExitCodesOfDisruption{0, 137, 143};

using ActionForExitCode = std::function<LossAction(int)>;

// The input does not say how a container exits, so an action is known only if every possible code leads to it.
LossAction CommonAction(std::span<const int> codes, const ActionForExitCode& action_for) {
  const LossAction first = action_for(codes.front());
  return std::ranges::all_of(codes, [&](int code) { return action_for(code) == first; }) ? first : LossAction::kUnknown;
}

LossAction ActionOnFailure(const ActionForExitCode& action_for) {
  std::array<int, 255> codes{};
  std::iota(codes.begin(), codes.end(), 1);
  return CommonAction(codes, action_for);
}

struct FailureRule {
  LossAction action = LossAction::kCount;
  bool on_disruption = false;
  std::optional<bool> codes_are_in;  // Absent if it is not about exit codes.
  std::vector<std::int64_t> codes;

  [[nodiscard]] bool Matches(bool is_disrupted, int code) const {
    if (!codes_are_in) return is_disrupted && on_disruption;
    return code != 0 && (std::ranges::find(codes, code) != codes.end()) == *codes_are_in;
  }
};

FailureRule ReadFailureRule(const Field& field) {
  constexpr std::array kActions{LossAction::kCount, LossAction::kIgnore, LossAction::kFailGroup, LossAction::kFailJob};
  field.DoubtKeysBut({"action", "onExitCodes", "onPodConditions", "name"});
  FailureRule rule{
      .action = kActions.at(
          field.Required("action", "Ignore").Choice({"Count", "Ignore", "FailIndex", "FailJob"}).value_or(0))};
  for (const Field& pattern : field["onPodConditions"].Items()) {
    rule.on_disruption |=
        TextOrEmpty(pattern["type"]) == "DisruptionTarget" && pattern["status"].Scalar().value_or("True") == "True";
  }
  if (const Field codes = field["onExitCodes"]) {
    rule.codes_are_in = codes.Required("operator", "In").Choice({"In", "NotIn"}) == 0U;
    for (const Field& code : codes["values"].Items()) rule.codes.push_back(ReadInt32(code).value_or(0));
  }
  return rule;
}

struct LifecycleRule {
  LossAction action = LossAction::kUnknown;
  std::vector<std::string> events;
  std::optional<std::int32_t> exit_code;

  [[nodiscard]] bool Matches(std::string_view event, int code) const {
    return exit_code == code ||
           std::ranges::any_of(events, [&](const std::string& own) { return own == event || own == "*"; });
  }
};

LifecycleRule ReadLifecycleRule(const Field& field) {
  field.DoubtKeysBut({"action", "event", "events", "exitCode", "timeout"});
  LifecycleRule rule{.events = field["events"].Texts(), .exit_code = ReadInt32(field["exitCode"])};
  rule.events.emplace_back(TextOrEmpty(field["event"]));
  const std::string_view action = TextOrEmpty(field["action"]);
  if (action == "RestartJob") rule.action = LossAction::kRestartGroup;
  if (action == "RestartPod") rule.action = LossAction::kCount;
  if (action == "AbortJob" || action == "TerminateJob") rule.action = LossAction::kFailJob;
  if (field["timeout"]) {
    rule.action = LossAction::kUnknown;
    if (std::ranges::count(rule.events, "PodPending") > 0) {
      Assume(field["timeout"], RunsJobs, "a policy on PodPending is not modelled: the job waits without limit",
             "remove the policy");
    }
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
  std::vector<FailureRule> rules;
  for (const Field& rule : policy["rules"].Items()) rules.push_back(ReadFailureRule(rule));
  const auto action_for = [&rules](bool is_disrupted, int code) {
    const auto rule = std::ranges::find_if(rules, [&](const FailureRule& r) { return r.Matches(is_disrupted, code); });
    return rule == rules.end() ? LossAction::kCount : rule->action;
  };
  role.on_disruption = CommonAction(kExitCodesOfDisruption, std::bind_front(action_for, true));
  role.on_deletion = CommonAction(kExitCodesOfDisruption, std::bind_front(action_for, false));
  role.on_failure = ActionOnFailure(std::bind_front(action_for, false));
  job.unknown_loss_warning = RunWarning(
      policy, "a pod was lost whose exit code decides which rule applies, and it counts towards backoffLimit",
      "remove the rules on exit codes");
}

void ReadLifecyclePolicies(std::span<const Field> lists, Role& role, JobTemplate& job) {
  std::vector<LifecycleRule> rules;
  for (const Field& list : lists) {
    for (const Field& rule : list.Items()) rules.push_back(ReadLifecycleRule(rule));
  }
  if (rules.empty()) return;
  const auto action_for = [&rules](std::string_view event, int code) {
    const auto rule = std::ranges::find_if(rules, [&](const LifecycleRule& r) { return r.Matches(event, code); });
    return rule == rules.end() ? LossAction::kCount : rule->action;
  };
  role.on_disruption = role.on_deletion = action_for("PodEvicted", 0);
  // A container that its kubelet restarts does not fail its pod.
  if (role.pod->restart_policy == RestartPolicy::kNever) {
    role.on_failure = ActionOnFailure(std::bind_front(action_for, "PodFailed"));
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

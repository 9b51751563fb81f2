#include "scenarios/kube/api/assumptions.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <utility>

#include "models/kube/extenders.h"
#include "models/results/guesses.h"
#include "models/scenario/policy_parts.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

std::string NotModelled(const Field& field, std::string_view kind, std::string_view consequence) {
  return fmt::format("the {} field {} is not modelled: {}", kind, field.Key(), consequence);
}

template <typename Test>
bool AnyJobTemplate(const Scenario& scenario, Test test) {
  return std::ranges::any_of(scenario.workloads, [&](const Workload& workload) {
    return test(*workload.job) ||
           std::ranges::any_of(workload.mix, [&](const JobVariant& variant) { return test(*variant.job); });
  });
}

}  // namespace

void Assume(const Field& field, Diagnostics::Matters matters, std::string problem, std::string fix) {
  if (field.origin() == Origin::kDump) {
    field.Warn(std::move(problem));
  } else {
    field.diagnostics().Assume(field.Locate(), matters, std::move(problem), std::move(fix));
  }
}

std::string RunWarning(const Field& field, std::string problem, std::string fix) {
  const Location place = field.Locate();
  const std::string text = Describe(InputError{.file = place.file,
                                               .line = place.line,
                                               .field = place.path,
                                               .problem = std::move(problem),
                                               .fix = std::move(fix)});
  return field.origin() == Origin::kDump ? text : GuessWarning(text);
}

bool RunsJobs(const Scenario& scenario) { return !scenario.node_groups.empty() && !scenario.workloads.empty(); }

bool RunsJobsWithStorage(const Scenario& scenario) { return RunsJobs(scenario) && scenario.storage; }

bool RunsGangs(const Scenario& scenario) {
  return RunsJobs(scenario) && !scenario.policy.empty() && !PolicyIsAnyOf(scenario.policy, {"kube-default"});
}

bool RunsKueueJobs(const Scenario& scenario) {
  return RunsJobs(scenario) && PolicyIsAnyOf(scenario.policy, {"kueue"}) &&
         AnyJobTemplate(scenario, [](const JobTemplate& job) { return !job.queue.empty(); });
}

// Where nodes are alike and untainted, a flavor that is of any use selects them all.
bool RunsKueueJobsOnUnlikeNodes(const Scenario& scenario) {
  return RunsKueueJobs(scenario) &&
         (scenario.node_groups.size() > 1 || !scenario.node_groups.front().node.taints.empty());
}

bool RunsGpuAwareScheduling(const Scenario& scenario) {
  return RunsJobs(scenario) && std::ranges::any_of(scenario.node_groups, [](const NodeGroup& group) {
           if (!group.hardware) return group.node.allocatable.contains("gpu.intel.com/millicores");
           return group.hardware->intel && group.hardware->intel->flags.resource_manager;
         });
}

bool RunsJobsUnderStrictNuma(const Scenario& scenario) {
  return RunsJobs(scenario) && std::ranges::any_of(scenario.node_groups, [](const NodeGroup& group) {
           return group.hardware && group.hardware->kubelet.topology_policy >= TopologyPolicy::kRestricted;
         });
}

bool RunsOnlyWrittenJobs(const Scenario& scenario) {
  return RunsJobs(scenario) && std::ranges::none_of(scenario.workloads, [](const Workload& workload) {
           return workload.history.started_unix_s || workload.adoption;
         });
}

// Any other policy is one that the user has put in kube-scheduler's place.
bool RunsKubeScheduler(const Scenario& scenario) {
  constexpr auto kPolicies =
      std::to_array<std::string_view>({"", "kube-default", "gang", "coscheduling", "kueue", "kueue+gang",
                                       "kueue+coscheduling", "kueue+kube-default+kube-default"});
  return RunsOnlyWrittenJobs(scenario) && std::ranges::find(kPolicies, scenario.policy) != kPolicies.end();
}

bool RunsExtenders(const Scenario& scenario) {
  const auto is_asked_about = [&](const Role& role) {
    return std::ranges::any_of(scenario.extenders->extenders,
                               [&](const Extender& extender) { return extender.IsInterestedIn(*role.pod); });
  };
  return scenario.extenders && RunsKubeScheduler(scenario) && AnyJobTemplate(scenario, [&](const JobTemplate& job) {
           return std::ranges::any_of(job.roles, is_asked_about);
         });
}

bool RunsKubePreemption(const Scenario& scenario) {
  std::set<std::int32_t> priorities;
  return RunsKubeScheduler(scenario) && !RunsGangs(scenario) && AnyJobTemplate(scenario, [&](const JobTemplate& job) {
           for (const Role& role : job.roles) priorities.insert(role.pod->priority);
           return priorities.size() > 1;
         });
}

bool RunsVolcano(const Scenario& scenario) {
  return RunsOnlyWrittenJobs(scenario) && PolicyIsAnyOf(scenario.policy, {"volcano"});
}

bool HoldsAnything(const Field& field) {
  return IsStated(field) && !(field.IsList() && field.Items().empty()) && !(field.IsMap() && field.Entries().empty());
}

void AssumeIfStated(const Field& field, Diagnostics::Matters matters, std::string_view kind,
                    std::string_view consequence) {
  if (HoldsAnything(field)) Assume(field, matters, NotModelled(field, kind, consequence), "remove it");
}

void WarnIfStated(const Field& field, std::string_view kind, std::string_view consequence) {
  if (HoldsAnything(field)) field.Warn(NotModelled(field, kind, consequence));
}

}  // namespace fakefleet

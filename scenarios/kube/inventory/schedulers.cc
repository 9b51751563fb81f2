#include "scenarios/kube/inventory/schedulers.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "models/core/nearest.h"
#include "scenarios/kube/inventory/policy_choice.h"

namespace fakefleet {
namespace {

bool IsKnownScheduler(std::string_view name, const SchedulerConfig& config) {
  return IsBatchScheduler(name) || std::ranges::count(config.profiles, name, &SchedulerProfile::name) > 0;
}

std::string NearestScheduler(std::string_view name, const SchedulerConfig& config,
                             const std::set<std::string_view>& at_work) {
  std::vector<std::string_view> known(at_work.begin(), at_work.end());
  for (const SchedulerProfile& profile : config.profiles) known.emplace_back(profile.name);
  known.insert(known.end(), kBatchSchedulers.begin(), kBatchSchedulers.end());
  return Nearest(name, known).value_or("");
}

std::string Hint(const std::string& nearest) { return nearest.empty() ? "" : "; the nearest name is " + nearest; }

const std::string& SchedulerOf(const Workload& pod) { return pod.job->roles.front().pod->scheduler_name; }

std::set<std::string_view> SchedulersAtWork(const Scenario& scenario) {
  std::set<std::string_view> names{kDefaultScheduler};
  for (const Workload& pod : scenario.workloads) {
    if (pod.job == nullptr || pod.job->has_controller || pod.job->roles.empty()) continue;
    // It is the API server that marks a pod as gated.
    const DumpedStatus* const status = pod.history.status.get();
    const bool has_verdict = status != nullptr && !status->reason.empty() && status->reason != "SchedulingGated";
    if (has_verdict || !pod.named_node().empty()) names.insert(SchedulerOf(pod));
  }
  return names;
}

}  // namespace

void CheckSchedulerName(std::string_view name, const SchedulerConfig& config, const Location& place,
                        Diagnostics& diagnostics) {
  if (IsKnownScheduler(name, config)) return;
  const std::string nearest = NearestScheduler(name, config, {});
  diagnostics.Warn(place, fmt::format("no scheduler profile is named {}, so the profile {} stands in for it{}", name,
                                      config.profiles.front().name, Hint(nearest)));
}

void FindAbsentSchedulers(Scenario& scenario, Diagnostics& diagnostics) {
  std::set<std::string_view> at_work;  // Most dumps never need them.
  for (Workload& pod : scenario.workloads) {
    if (pod.history.status == nullptr || !pod.named_node().empty()) continue;
    const std::string& name = SchedulerOf(pod);
    if (IsKnownScheduler(name, scenario.scheduler)) continue;
    if (at_work.empty()) at_work = SchedulersAtWork(scenario);
    const Location place{.file = pod.source.file ? *pod.source.file : "", .line = pod.source.line};
    if (at_work.contains(name) || !pod.history.status->reason.empty()) {
      CheckSchedulerName(name, scenario.scheduler, place, diagnostics);
      continue;
    }
    DumpedStatus status = *pod.history.status;
    status.lacks_scheduler = true;
    status.nearest_scheduler = NearestScheduler(name, scenario.scheduler, at_work);
    diagnostics.Warn(place, fmt::format("nothing in the dump shows a scheduler named {}, so its pods stay Pending{}",
                                        name, Hint(status.nearest_scheduler)));
    pod.history.status = std::make_shared<const DumpedStatus>(std::move(status));
  }
}

}  // namespace fakefleet

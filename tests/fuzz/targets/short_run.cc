#include "tests/fuzz/targets/short_run.h"

#include <algorithm>
#include <cmath>

#include "models/core/check.h"
#include "models/scenario/trace.h"
#include "sim/simulate.h"

namespace fakefleet::fuzz {
namespace {

constexpr std::uint64_t kFewNodes = 16, kFewReplicas = 16, kFewCopies = 4, kFewReports = 6;

struct Enough : std::exception {};

bool IsSmall(const JobTemplate& job) {
  return job.groups_at_once() <= kFewReplicas &&
         std::ranges::all_of(job.roles, [](const Role& role) { return role.replicas <= kFewReplicas; });
}

bool IsSmall(const Workload& workload) {
  return IsSmall(*workload.job) && !(workload.trace && workload.trace->saturate > 2.0) &&
         std::ranges::all_of(workload.mix, [](const JobVariant& variant) { return IsSmall(*variant.job); });
}

bool IsSmall(const Scenario& scenario) {
  std::uint64_t nodes = 0;
  for (const NodeGroup& group : scenario.node_groups) nodes += group.count;
  return nodes <= kFewNodes &&
         std::ranges::all_of(scenario.workloads, [](const Workload& workload) { return IsSmall(workload); });
}

}  // namespace

void RunBriefly(Scenario scenario) {
  if (!IsSmall(scenario)) return;
  for (Workload& workload : scenario.workloads) {
    if (!workload.trace) workload.count = std::min(workload.count.value_or(kFewCopies), kFewCopies);
  }
  std::uint64_t reports = 0;
  const auto stop_soon = [&reports](const Progress& /*progress*/) {
    if (++reports > kFewReports) throw Enough();
  };
  NullRecorder nowhere;
  try {
    const RunResult result = Simulate(scenario, {.verify = true, .on_progress = stop_soon}, nowhere);
    for (const MetricInfo& info : kMetrics) {
      const std::optional<double> value = result.metrics[info.metric];
      Check(!value || (std::isfinite(*value) && *value >= 0), std::string(info.name) + " is a size");
    }
  } catch (const Enough&) {
    return;
  }
}

}  // namespace fakefleet::fuzz

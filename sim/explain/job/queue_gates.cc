#include "sim/explain/job/queue_gates.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/scenario/policy_parts.h"
#include "sim/explain/proof.h"
#include "sim/explain/scruples.h"
#include "sim/policy/ignored_queues.h"

namespace fakefleet {

bool AwaitsKueue(const RunContext& context, PodId pod) {
  const Pod& held = context.cluster.pods()[pod];
  return held.state == PodState::kHeld &&
         std::ranges::any_of(context.catalog[held.series].pod->scheduling_gates, IsKueueGate);
}

std::string DescribeKueueGate(const RunContext& context, PodId pod) {
  const JobTemplate& job = *context.catalog[context.jobs[context.cluster.pods()[pod].job].series].job;
  return fmt::format(
      "the gate is Kueue's, and opens when {} has quota and a place for the job; kubectl describe workloads -n {} has "
      "Kueue's own reason",
      job.queue.empty() ? "its queue" : fmt::format("LocalQueue {}/{}", job.namespace_name, job.queue),
      job.namespace_name);
}

bool HasUnknownQueue(const RunContext& context, PodId pod) {
  const JobTemplate& job = *SourceOf(context, pod).job;
  return job.has_controller && LacksItsQueue(context.cluster.scenario(), job);
}

std::optional<Scenario> WithQueuesForGates(const Scenario& scenario) {
  if (!(scenario.kueue || scenario.queues) || !PolicyIsAnyOf(scenario.policy, {"kueue"})) return std::nullopt;
  Scenario changed = scenario;
  for (Workload& workload : changed.workloads) {
    const JobTemplate& job = *workload.job;
    if (job.has_controller || std::ranges::none_of(job.roles.front().pod->scheduling_gates, IsKueueGate)) continue;
    EditTemplate(std::span(&workload, 1), &job, [](JobTemplate& edited) {
      const auto pod = std::make_shared<PodTemplate>(*edited.roles.front().pod);
      std::erase_if(pod->scheduling_gates, IsKueueGate);
      edited.roles.front().pod = pod;
    });
  }
  return changed;
}

}  // namespace fakefleet

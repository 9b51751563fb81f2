#include "sim/policy/ignored_queues.h"

#include <fmt/format.h>

#include "models/scenario/policy_parts.h"
#include "models/scenario/volcano_config.h"

namespace fakefleet {

std::vector<std::string> IgnoredQueues(const Scenario& scenario, std::string_view policy) {
  const bool is_kueue = PolicyIsAnyOf(policy, {"kueue"});
  const bool is_volcano = PolicyIsAnyOf(policy, {"volcano"});
  std::vector<std::string> warnings;
  const auto warn = [&](std::string_view what) {
    warnings.push_back(fmt::format("the policy {} ignores {}", policy, what));
  };
  if (scenario.kueue && !is_kueue) {
    warn("ClusterQueues; kueue enforces their quotas");
  } else if (scenario.queues && !is_kueue && !is_volcano) {
    warn("the Scenario's queues; kueue and volcano enforce their quotas");
  }
  if (scenario.volcano && !scenario.volcano->queues.empty() && !is_volcano) {
    warn("Volcano's Queues; volcano enforces their shares");
  }
  return warnings;
}

bool LacksItsQueue(const Scenario& scenario, const JobTemplate& job) {
  return !job.queue.empty() && !scenario.kueue && !scenario.queues && PolicyIsAnyOf(scenario.policy, {"kueue"});
}

}  // namespace fakefleet

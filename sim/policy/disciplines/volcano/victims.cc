#include "sim/policy/disciplines/volcano/victims.h"

#include <functional>
#include <map>
#include <utility>

namespace fakefleet {

std::vector<Victim> SplitIntoVictims(const PolicyContext& context, const Gang& gang, bool keeps_minimum) {
  std::map<std::uint32_t, Victim, std::greater<>> by_age;
  for (const PodId pod : gang.placed) {
    const JobId job = context.cluster.pods()[pod].job;
    if (context.jobs[job].stage != JobStage::kActive) continue;
    Victim& victim = by_age.try_emplace(context.jobs[job].serial, Victim{.jobs = {job}}).first->second;
    victim.pods.push_back(pod);
  }
  std::vector<Victim> victims;
  Victim rest;
  std::size_t left = gang.placed.size() + gang.finished;
  for (auto& [serial, victim] : by_age) {
    if (left - victim.pods.size() >= gang.minimum) {
      left -= victim.pods.size();
      victims.push_back(std::move(victim));
    } else {
      rest.jobs.push_back(victim.jobs.front());
      rest.pods.insert(rest.pods.end(), victim.pods.begin(), victim.pods.end());
    }
  }
  if (!keeps_minimum && !rest.pods.empty()) victims.push_back(std::move(rest));
  return victims;
}

bool TryReturn(const PolicyContext& context, const Victim& victim, const std::vector<NodeId>& nodes, Trial& trial) {
  const std::size_t mark = trial.mark();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const ShapePlugins& plugins = context.framework.For(context.cluster.pods()[victim.pods[i]].shape);
    // Its node's own rules are not asked again: a pod stays on a node that has since been cordoned.
    if (!context.cluster.HasRoom(plugins.shape(), nodes[i]) || !plugins.NeighboursAllow(nodes[i])) {
      trial.UndoTo(mark);
      return false;
    }
    trial.Place(victim.pods[i], nodes[i]);
  }
  return true;
}

}  // namespace fakefleet

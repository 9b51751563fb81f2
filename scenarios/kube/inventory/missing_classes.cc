#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "fake_devices/machine.h"
#include "models/kube/constraints.h"
#include "scenarios/kube/inventory/priority_classes.h"

namespace fakefleet {
namespace {

// All pods of a run, as if they were there at once.
struct WholeDemand {
  double pods = 0;
  Resources largest{{"pods", Amount{1}}};  // The most that one of them asks of each resource.
  std::vector<const PodTemplate*> templates;
};

// Whether room is all that it needs of the nodes that it selects and tolerates.
bool NeedsOnlyRoom(const PodTemplate& pod) {
  return pod.node_affinity.required.empty() && pod.affinity.required.empty() && pod.anti_affinity.required.empty() &&
         std::ranges::none_of(pod.spread, &SpreadConstraint::required) &&
         std::ranges::all_of(pod.containers, [](const Container& each) { return each.host_ports.empty(); });
}

// Absent if there is no end to them, or if room alone does not place them.
std::optional<WholeDemand> WholeDemandOf(const Scenario& scenario) {
  WholeDemand demand;
  for (const Workload& workload : scenario.workloads) {
    if (workload.history.finished) continue;
    if (!workload.count || !workload.mix.empty() || workload.job->is_per_node()) return std::nullopt;
    for (const Role& role : workload.job->roles) {
      if (!NeedsOnlyRoom(*role.pod)) return std::nullopt;
      demand.pods += static_cast<double>(*workload.count) * role.replicas * workload.job->groups_at_once();
      demand.templates.push_back(role.pod.get());
      for (const auto& [name, amount] : TotalRequests(*role.pod)) {
        demand.largest[name] = std::max(demand.largest[name], amount);
      }
    }
  }
  return demand;
}

bool MayRunOn(const PodTemplate& pod, const NodeTemplate& node) {
  const auto is_tolerated = [&pod](const Taint& taint) { return AnyTolerates(pod.tolerations, taint); };
  return !node.unschedulable && std::ranges::includes(node.labels, pod.node_selector) &&
         std::ranges::all_of(node.taints, is_tolerated);
}

// True only if no pod can ever wait for another: were they all as large as the largest, each would still have a place.
bool HasRoomForAll(const Scenario& scenario) {
  if (scenario.node_groups.empty()) return true;  // Nothing runs, whatever its priority.
  if (scenario.queues || scenario.kueue || scenario.volcano || scenario.faults || !scenario.events.empty()) {
    return false;
  }
  const std::optional<WholeDemand> demand = WholeDemandOf(scenario);
  if (!demand) return false;
  std::vector<std::pair<NodeTemplate, double>> places;
  for (const NodeGroup& group : scenario.node_groups) {
    if (group.count == 0) continue;
    NodeTemplate node = group.hardware ? Machine(group).node() : group.node;
    std::int64_t fit = std::numeric_limits<std::int64_t>::max();
    for (const auto& [name, amount] : demand->largest) {
      if (amount.value > 0) fit = std::min(fit, AmountOf(node.allocatable, name).value / amount.value);
    }
    places.emplace_back(std::move(node), static_cast<double>(fit) * group.count);
  }
  return std::ranges::all_of(demand->templates, [&](const PodTemplate* pod) {
    double open = 0;
    for (const auto& [node, count] : places) {
      if (open < demand->pods && MayRunOn(*pod, node)) open += count;
    }
    return open >= demand->pods;
  });
}

}  // namespace

void ReportMissingClasses(std::span<const MissingClass> missing, const Scenario& scenario, Diagnostics& diagnostics) {
  // Plugins may be run only on pools that were read without a mistake.
  const bool could_decide = diagnostics.error_count() == 0 &&
                            std::ranges::any_of(missing, &MissingClass::is_contested) && !HasRoomForAll(scenario);
  for (const MissingClass& each : missing) {
    if (could_decide && each.is_contested) {
      diagnostics.Guess(each.place, each.problem, each.fix);
    } else {
      diagnostics.Doubt(each.place, each.problem, each.fix);
    }
  }
}

}  // namespace fakefleet

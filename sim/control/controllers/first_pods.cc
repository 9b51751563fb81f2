#include "sim/control/controllers/first_pods.h"

#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {

FirstPods::FirstPods(const RunContext& context) : context_(context) {
  const Catalog& catalog = context.catalog;
  for (const JobSeriesId id : catalog.job_series()) {
    const JobSeries& pod = catalog[id];
    if (pod.owner == kNo<JobSeriesId> || pod.workload->history.finished) continue;
    const Adoption& adoption = *pod.workload->adoption;
    const std::uint32_t size = adoption.owner->roles[adoption.role].replicas;
    adopted_[pod.owner].emplace(catalog[pod.owner].RoleAt(adoption.role),
                                (pod.group * size) + (adoption.replica % size));
  }
}

std::vector<FirstPods::Replica> FirstPods::Of(JobSeriesId id) const {
  const JobSeries& series = context_.catalog[id];
  const JobTemplate& job = *series.job;
  std::vector<Replica> pods;
  if (job.has_controller && series.workload->history.finished) return pods;
  const auto add_group = [&](std::uint32_t index) {
    for (std::size_t role = 0; role < job.roles.size(); ++role) {
      const std::uint32_t size = job.roles[role].replicas;
      for (std::uint32_t i = 0; i < size; ++i) pods.emplace_back(series.RoleAt(role), (index * size) + i);
    }
  };
  if (job.is_per_node()) {
    const ShapeId shape = context_.catalog[series.first_role].shape;
    NodeMatcher matcher(context_.cluster.shapes().RulesOf(shape), context_.cluster.nodes());
    for (const NodeId node : context_.cluster.nodes().ids()) {
      if (matcher.Allows(node)) add_group(static_cast<std::uint32_t>(node));
    }
  } else {
    for (std::uint32_t index = 0; index < job.groups_at_once(); ++index) add_group(index);
  }
  if (const auto adopted = adopted_.find(id); adopted != adopted_.end()) {
    std::erase_if(pods, [&](const Replica& pod) { return adopted->second.contains(pod); });
  }
  return pods;
}

}  // namespace fakefleet

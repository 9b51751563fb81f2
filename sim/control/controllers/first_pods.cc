#include "sim/control/controllers/first_pods.h"

#include "sim/control/controllers/node_eligibility.h"

namespace fakefleet {

FirstPods::FirstPods(const RunContext& context) : context_(context) {
  const Catalog& catalog = context.catalog;
  for (const JobSeriesId id : catalog.job_series()) {
    const JobSeries& pod = catalog[id];
    if (pod.owner == kNo<JobSeriesId> || pod.workload->history.finished) continue;
    const Adoption& adoption = *pod.workload->adoption;
    std::uint32_t replica = adoption.replica;
    if (adoption.owner->style == JobStyle::kPerNode) {
      replica = static_cast<std::uint32_t>(
          context.cluster.nodes().Find(adoption.node).value_or(catalog[pod.first_role].named_node));
    }
    adopted_[pod.owner].emplace(IdAt<PodSeriesId>(Index(catalog[pod.owner].first_role) + adoption.role), replica);
  }
}

std::vector<FirstPods::Replica> FirstPods::Of(JobSeriesId id) const {
  const JobSeries& series = context_.catalog[id];
  const JobTemplate& job = *series.job;
  std::vector<Replica> pods;
  if (job.style != JobStyle::kPod && series.workload->history.finished) return pods;
  if (job.style == JobStyle::kPerNode) {
    NodeEligibility wants(context_.cluster, context_.catalog[series.first_role].shape);
    for (const NodeId node : context_.cluster.nodes().ids()) {
      if (wants.GetsPod(node)) pods.emplace_back(series.first_role, static_cast<std::uint32_t>(node));
    }
  } else {
    for (std::size_t role = 0; role < job.roles.size(); ++role) {
      for (std::uint32_t replica = 0; replica < std::min(job.roles[role].replicas, series.pods); ++replica) {
        pods.emplace_back(IdAt<PodSeriesId>(Index(series.first_role) + role), replica);
      }
    }
  }
  if (const auto adopted = adopted_.find(id); adopted != adopted_.end()) {
    std::erase_if(pods, [&](const Replica& pod) { return adopted->second.contains(pod); });
  }
  return pods;
}

}  // namespace fakefleet

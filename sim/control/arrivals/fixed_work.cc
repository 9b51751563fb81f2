#include "sim/control/arrivals/fixed_work.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/throughput/links.h"
#include "models/throughput/profile.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {
namespace {

// Over the cards of the nodes that would take the pod if they were empty.
double MeanStepsPerSecond(const JobProfile& profile, const PodTemplate& pod, const Nodes& nodes) {
  std::map<NodeKindId, double> allowed;
  NodeMatcher matcher(pod, nodes);
  for (const NodeId node : nodes.ids()) {
    if (matcher.Allows(node)) ++allowed[nodes.KindIdOf(node)];
  }
  const Resources requests = TotalRequests(pod);
  double cards = 0, steps = 0;
  for (const auto& [kind, count] : allowed) {
    const Machine& machine = *nodes.Kind(kind).machine;
    const auto is_offered = [&](const auto& request) {
      return request.second <= AmountOf(machine.node().allocatable, request.first);
    };
    if (!std::ranges::all_of(requests, is_offered)) continue;
    cards += count * Cards(machine.gpus());
    steps += count * Cards(machine.gpus()) / ComputeTimeOn(profile, NodeLinks(machine.hardware()).gpu()).seconds;
  }
  return cards > 0 ? steps / cards : 1 / ComputeTimeOn(profile, nullptr).seconds;
}

}  // namespace

Duration ExpectedDuration(const JobSeries& series, const Catalog& catalog, const Cluster& cluster) {
  const JobProfile& profile = *series.workload->profile;
  const bool has_gpus = series.gpus > GpuShare{};
  double ranks = 0, steps_per_second = 1 / ComputeTimeOn(profile, nullptr).seconds;
  for (std::size_t position = 0; position < series.job->roles.size(); ++position) {
    const PodSeries& pods = catalog[series.RoleAt(position)];
    if (has_gpus ? pods.gpus == GpuShare{} : pods.role->is_launcher) continue;
    if (has_gpus && ranks == 0) steps_per_second = MeanStepsPerSecond(profile, *pods.pod, cluster.nodes());
    ranks += pods.role->replicas * std::max(1.0, std::ceil(Cards(pods.gpus)));
  }
  return FromSeconds(SamplesOfGroup(series) / (std::max(ranks, 1.0) * profile.batch * steps_per_second));
}

}  // namespace fakefleet

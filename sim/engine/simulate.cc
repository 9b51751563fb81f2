#include "sim/simulate.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/engine/engine.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {
namespace {

std::vector<NodeSnapshot> NodesOf(const Cluster& cluster) {
  std::vector<NodeSnapshot> snapshots;
  for (const NodeId node : cluster.nodes().ids()) {
    if (!cluster.nodes().IsPresent(node)) continue;
    NodeSnapshot& snapshot = snapshots.emplace_back(cluster.nodes().Name(node), cluster.nodes().KindOf(node).node());
    snapshot.node.labels = cluster.nodes().AllLabels(node);
    for (const ResourceId resource : IdsBelow<ResourceId>(cluster.Requested(node).size())) {
      if (const Amount amount = cluster.Requested(node, resource);
          amount > Amount{} && cluster.resources().IsResource(resource)) {
        snapshot.requested.emplace(cluster.resources().Name(resource), amount);
      }
    }
  }
  return snapshots;
}

PodSnapshot PodOf(const RunContext& context, const PodRecord& pod, Duration duration) {
  const Catalog& catalog = context.catalog;
  const PodSeries& series = catalog[pod.series];
  const JobTemplate& job = *catalog[series.job_series].job;
  const bool is_daemon = job.is_per_node() && series.own_name == nullptr;
  return {.namespace_name = catalog.NamespaceOf(pod.series),
          .name = catalog.PodName(pod.series, pod.copy, pod.replica),
          .pod = series.pod,
          .job = job.has_controller ? catalog.JobName(series.job_series, pod.copy) : "",
          .replica = pod.replica,
          .only_node = is_daemon ? context.cluster.nodes().Name(NodeId{pod.replica}) : "",
          .submitted = pod.submitted,
          .duration = duration};
}

using Replica = std::pair<PodSeriesId, std::uint32_t>;

// The replicas for which a job adopts a dumped pod. Each such pod is a job series of its own.
std::set<Replica> AdoptedReplicas(const Catalog& catalog) {
  std::set<Replica> adopted;
  for (const JobSeriesId id : catalog.job_series()) {
    const JobSeries& pod = catalog[id];
    if (pod.owner == kNo<JobSeriesId> || pod.workload->history.finished) continue;
    const Adoption& adoption = *pod.workload->adoption;
    const std::uint32_t size = adoption.owner->roles[adoption.role].replicas;
    adopted.emplace(catalog[pod.owner].RoleAt(adoption.role), (pod.group * size) + (adoption.replica % size));
  }
  return adopted;
}

// The pods that a job has at once if it is admitted and there is room.
std::vector<Replica> FirstReplicas(const RunContext& context, const JobSeries& series) {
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
    const ShapeId shape = context.catalog[series.first_role].shape;
    NodeMatcher matcher(context.cluster.shapes().RulesOf(shape), context.cluster.nodes());
    for (const NodeId node : context.cluster.nodes().ids()) {
      if (matcher.Allows(node)) add_group(static_cast<std::uint32_t>(node));
    }
  } else {
    for (std::uint32_t index = 0; index < job.groups_at_once(); ++index) add_group(index);
  }
  return pods;
}

}  // namespace

RunResult Simulate(const Scenario& scenario, const RunOptions& options, Recorder& recorder) {
  RunResult result = Engine(scenario, options, recorder).Finish();
  RefuseGuesses(scenario, result);
  return result;
}

Snapshot Expand(const Scenario& scenario) {
  NullRecorder nowhere;
  const Engine engine(scenario, {}, nowhere);
  const RunContext& context = engine.context();
  const Catalog& catalog = context.catalog;
  Snapshot snapshot{.nodes = NodesOf(context.cluster), .warnings = context.journal.warnings()};
  const std::set<Replica> adopted = AdoptedReplicas(catalog);
  for (Arrivals arrivals(scenario, catalog); arrivals.next() != kNever;) {
    const JobArrival job = arrivals.Pop();
    const JobSeries& series = catalog[job.series];
    const PodHistory& history = series.workload->history;
    if (series.job->has_controller) {
      snapshot.jobs.push_back({catalog.JobName(job.series, job.copy), {series.workload->job, series.job}});
    }
    for (const auto& [pods, replica] : FirstReplicas(context, series)) {
      if (adopted.contains({pods, replica})) continue;
      snapshot.pods.push_back(
          PodOf(context, {.series = pods, .copy = job.copy, .replica = replica, .submitted = job.time}, job.duration));
      if (history.finished)
        snapshot.pods.back().status = {
            .phase = *history.finished, .reason = history.reason, .message = history.message};
    }
  }
  return snapshot;
}

Snapshot SnapshotAt(const Scenario& scenario, SimTime time) {
  NullRecorder nowhere;
  Scenario longer = scenario;
  longer.until = time.since_start;  // So that jobs go on arriving up to then.
  Engine engine(longer, {}, nowhere);
  const RunContext& context = engine.context();
  // By their place in a job.
  std::map<std::tuple<JobSeriesId, std::uint32_t, PodSeriesId, std::uint32_t>, std::vector<PodRecord>> places;
  context.journal.Listen([&](const PodRecord& pod) {
    auto& pods =
        places[{context.catalog[pod.series].job_series, pod.copy, pod.series, context.catalog.FirstInPlaceOf(pod)}];
    // A pod that has ended is shown only until it has been replaced.
    std::erase_if(pods,
                  [&](const PodRecord& each) { return each.finished != kNever && each.submitted <= pod.submitted; });
    if (pod.finished == kNever || pods.empty()) pods.push_back(pod);
  });
  // Drawn first, since arrivals go by the nodes as they are at the start.
  std::map<std::pair<JobSeriesId, std::uint32_t>, Duration> durations;
  for (Arrivals arrivals(longer, context.catalog); arrivals.next() <= time;) {
    const JobArrival job = arrivals.Pop();
    durations[{job.series, job.copy}] = job.duration;
  }
  engine.RunUntil(time);
  Snapshot snapshot{.nodes = NodesOf(context.cluster), .warnings = engine.Finish().warnings};
  for (const auto& [place, pods] : places) {
    for (const PodRecord& pod : pods) {
      snapshot.pods.push_back(PodOf(context, pod, durations[{context.catalog[pod.series].job_series, pod.copy}]));
      snapshot.pods.back().status = context.journal.StatusOf(pod);
    }
  }
  return snapshot;
}

}  // namespace fakefleet

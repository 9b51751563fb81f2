#include "sim/simulate.h"

#include <algorithm>

#include "sim/run/engine.h"

namespace fakefleet {
namespace {

std::vector<NodeSnapshot> NodesOf(const Cluster& cluster) {
  std::vector<NodeSnapshot> snapshots;
  for (const NodeId node : cluster.nodes().ids()) {
    NodeSnapshot& snapshot = snapshots.emplace_back(cluster.nodes().Name(node), cluster.nodes().KindOf(node).node());
    snapshot.node.labels = cluster.nodes().AllLabels(node);
    for (const ResourceId resource : IdsBelow<ResourceId>(cluster.Requested(node).size())) {
      if (const Amount amount = cluster.Requested(node, resource); amount > Amount{} && !IsNonZeroTwin(resource)) {
        snapshot.requested.emplace(cluster.resources().Name(resource), amount);
      }
    }
  }
  return snapshots;
}

PodSnapshot PodOf(const Catalog& catalog, const PodRecord& pod, Duration duration) {
  return {.namespace_name = catalog.NamespaceOf(pod.series),
          .name = catalog.PodName(pod.series, pod.copy, pod.replica),
          .pod = catalog[pod.series].pod,
          .submitted = pod.submitted,
          .duration = duration};
}

}  // namespace

RunResult Simulate(const Scenario& scenario, const RunOptions& options, Recorder& recorder) {
  Engine engine(scenario, options, recorder);
  engine.Run(scenario.until);
  return engine.Finish();
}

Snapshot Expand(const Scenario& scenario) {
  NullRecorder nowhere;
  const Engine engine(scenario, {}, nowhere);
  const Catalog& catalog = engine.context().catalog;
  Snapshot snapshot{.nodes = NodesOf(engine.context().cluster), .warnings = engine.context().journal.warnings()};
  for (Arrivals arrivals(scenario, catalog); arrivals.next() != kNever;) {
    const JobArrival job = arrivals.Pop();
    snapshot.pods.push_back(PodOf(
        catalog, {.series = catalog[job.series].first_role, .copy = job.copy, .submitted = job.time}, job.duration));
    if (const PodHistory& history = catalog[job.series].workload->history; history.finished) {
      snapshot.pods.back().status = {.phase = *history.finished, .reason = history.reason, .message = history.message};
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
  // By name, since a pod that was created again has taken the place of the earlier one.
  std::map<std::tuple<JobSeriesId, std::uint32_t, PodSeriesId, std::uint32_t>, PodRecord> pods;
  context.journal.Listen([&](const PodRecord& pod) {
    pods[{context.catalog[pod.series].job_series, pod.copy, pod.series, pod.replica}] = pod;
  });
  engine.Run(time.since_start);
  Snapshot snapshot{.nodes = NodesOf(context.cluster), .warnings = engine.Finish().warnings};
  IdVector<JobSeriesId, std::vector<Duration>> durations(scenario.workloads.size());
  for (Arrivals arrivals(longer, context.catalog); arrivals.next() <= time;) {
    const JobArrival job = arrivals.Pop();
    durations[job.series].push_back(job.duration);
  }
  for (const auto& [name, pod] : pods) {
    snapshot.pods.push_back(PodOf(context.catalog, pod, durations[context.catalog[pod.series].job_series][pod.copy]));
    snapshot.pods.back().status = context.journal.StatusOf(pod);
  }
  return snapshot;
}

}  // namespace fakefleet

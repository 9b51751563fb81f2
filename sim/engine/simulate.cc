#include "sim/simulate.h"

#include <algorithm>

#include "sim/control/controllers/first_pods.h"
#include "sim/engine/engine.h"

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
  const FirstPods first_pods(context);
  for (Arrivals arrivals(scenario, catalog); arrivals.next() != kNever;) {
    const JobArrival job = arrivals.Pop();
    const JobSeries& series = catalog[job.series];
    const PodHistory& history = series.workload->history;
    if (series.job->has_controller) {
      snapshot.jobs.push_back({catalog.JobName(job.series, job.copy), {series.workload->job, series.job}});
    }
    for (const auto& [pods, replica] : first_pods.Of(job.series)) {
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
  // By name, since a pod that was created again has taken the place of the earlier one.
  std::map<std::tuple<JobSeriesId, std::uint32_t, PodSeriesId, std::uint32_t>, PodRecord> pods;
  context.journal.Listen([&](const PodRecord& pod) {
    pods[{context.catalog[pod.series].job_series, pod.copy, pod.series, pod.replica}] = pod;
  });
  engine.RunUntil(time);
  Snapshot snapshot{.nodes = NodesOf(context.cluster), .warnings = engine.Finish().warnings};
  std::map<std::pair<JobSeriesId, std::uint32_t>, Duration> durations;
  for (Arrivals arrivals(longer, context.catalog); arrivals.next() <= time;) {
    const JobArrival job = arrivals.Pop();
    durations[{job.series, job.copy}] = job.duration;
  }
  for (const auto& [name, pod] : pods) {
    snapshot.pods.push_back(PodOf(context, pod, durations[{context.catalog[pod.series].job_series, pod.copy}]));
    snapshot.pods.back().status = context.journal.StatusOf(pod);
  }
  return snapshot;
}

}  // namespace fakefleet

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
      if (const Amount amount = cluster.Requested(node, resource);
          amount > Amount{} && resource != ResourceId::kNonZeroCpuId && resource != ResourceId::kNonZeroMemoryId) {
        snapshot.requested.emplace(cluster.resources().Name(resource), amount);
      }
    }
  }
  return snapshots;
}

PodSnapshot PodOf(const Catalog& catalog, const PodRecord& pod) {
  return {.namespace_name = catalog.NamespaceOf(pod.series),
          .name = catalog.PodName(pod.series, pod.copy, pod.replica),
          .pod = catalog[pod.series].pod,
          .submitted = pod.submitted};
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
    snapshot.pods.push_back(
        PodOf(catalog, {.series = catalog[job.series].first_role, .copy = job.copy, .submitted = job.time}));
  }
  return snapshot;
}

Snapshot SnapshotAt(const Scenario& scenario, SimTime time) {
  NullRecorder nowhere;
  Engine engine(scenario, {}, nowhere);
  const RunContext& context = engine.context();
  // By name, since a pod that was created again has taken the place of the earlier one.
  std::map<std::tuple<JobSeriesId, std::uint32_t, PodSeriesId, std::uint32_t>, PodRecord> pods;
  context.journal.Listen([&](const PodRecord& pod) {
    pods[{context.catalog[pod.series].job_series, pod.copy, pod.series, pod.replica}] = pod;
  });
  engine.Run(time.since_start);
  Snapshot snapshot{.nodes = NodesOf(context.cluster), .warnings = engine.Finish().warnings};
  for (const auto& [name, pod] : pods) {
    snapshot.pods.push_back(PodOf(context.catalog, pod));
    snapshot.pods.back().status = context.journal.StatusOf(pod);
  }
  return snapshot;
}

}  // namespace fakefleet

#include "sim/explain/pod/pending_pod.h"
#include "sim/scheduler/plain_scan.h"
#include "sim/scheduler/unschedulable.h"

namespace fakefleet {
namespace {

// The selectors of a copy ask for its own name.
PodTemplate SpecAsShown(const RunContext& context, PodId pod) {
  const Job& job = context.jobs[context.cluster.pods()[pod].job];
  auto names = FindNameLabels(context.cluster.scenario());
  return WithName(SpecAsAdmitted(context, pod), names[context.catalog[job.series].workload].labels,
                  context.catalog.JobName(job.series, job.copy));
}

}  // namespace

Attempt DescribeAttempt(Engine& engine, PodId pod) {
  Cluster& cluster = engine.context().cluster;
  const ShapePlugins& plugins = engine.framework().For(cluster.pods()[pod].shape);
  const PodTemplate spec = SpecAsShown(engine.context(), pod);
  const bool has_kube_scores = engine.policy().placement->UsesKubeScores();
  Attempt attempt{.time = engine.context().loop.now()};
  for (const NodeId node : cluster.nodes().ids()) {
    std::vector<ResourceId> shortages;
    const Verdict verdict = plugins.Filter(node, pod, &shortages);
    attempt.nodes.push_back({.node = cluster.nodes().Name(node),
                             .reasons = Reasons(verdict, shortages, cluster.resources()),
                             .detail = plugins.Explain(node, pod, spec),
                             .sampled = verdict != Verdict::kFeasible || !has_kube_scores});
  }
  const PlainScan scan(plugins, cluster, engine.sampling(), pod);
  if (has_kube_scores) scan.ShowIn(attempt);
  if (scan.sample.empty()) attempt.message = UnschedulableMessage(plugins, cluster, pod);
  engine.policy().placement->Amend(attempt, pod);
  return attempt;
}

}  // namespace fakefleet

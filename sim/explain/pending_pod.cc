#include "sim/explain/pending_pod.h"

#include <algorithm>
#include <memory>
#include <set>

#include "sim/explain/node_side/causes.h"
#include "sim/explain/off_limits.h"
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

PodTemplate SpecAsAdmitted(const RunContext& context, PodId pod) {
  const PodSeries& series = context.catalog[context.cluster.pods()[pod].series];
  PodTemplate spec = *series.pod;
  if (context.cluster.pods()[pod].shape == series.shape) return spec;
  const PodTemplate& rules = context.cluster.shapes().RulesOf(context.cluster.pods()[pod].shape);
  spec.node_selector = rules.node_selector;
  spec.tolerations = rules.tolerations;
  return spec;
}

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

PendingPod::PendingPod(Engine& engine, PodId id)
    : engine_(engine), id_(id), spec_(SpecAsAdmitted(engine.context(), id)), shape_(ShapeFor(id, spec_)) {}

ShapeId PendingPod::ShapeFor(PodId pod, PodTemplate spec) const {
  spec.node_name.clear();
  const ShapeId shape = cluster().InternShape(std::make_shared<const PodTemplate>(std::move(spec)),
                                              engine_.context().catalog.NamespaceOf(cluster().pods()[pod].series));
  return cluster().OwnShape(pod, shape);
}

bool PendingPod::Fits(const PodTemplate& changed, NodeId node) const {
  if (is_held() && !(changed.scheduling_gates.empty() && changed.node_name.empty())) return false;
  return engine_.framework().For(ShapeFor(id_, changed)).Filter(node, id_) == Verdict::kFeasible &&
         WouldRun(changed, node);
}

bool PendingPod::WouldRun(const PodTemplate& changed, NodeId node) const {
  return AdmitAlone(changed, *cluster().nodes().KindOf(node).machine).fate == Admission::Fate::kRuns;
}

NodeId PendingPod::BestNode(const PodTemplate& changed) const {
  const PlainScan scan(engine_.framework().For(ShapeFor(id_, changed)), cluster(), engine_.sampling(), id_);
  return scan.sample.at(static_cast<std::size_t>(std::ranges::max_element(scan.totals) - scan.totals.begin()));
}

bool PendingPod::IsFitFor(PodId pod, NodeId node) const {
  return !IsUnwell(cluster().nodes().KindOf(node).node()) || ServesItsNode(engine_.context(), pod);
}

ScenarioEdit PendingPod::InItsTemplate(std::function<void(PodTemplate&)> change) const {
  struct Source {
    std::size_t workload, role;
    const JobTemplate* job;
    bool adopts;
  };
  const RunContext& context = engine_.context();
  const Pod& own = cluster().pods()[id_];
  const JobTemplate& job = *context.catalog[context.jobs[own.job].series].job;
  const bool is_gang = job.pods_work_together() || !job.gang.group.empty() || !job.queue.empty();
  std::vector<Source> sources;
  std::set<PodSeriesId> seen;
  for (const PodId id : cluster().pods().ids()) {
    const Pod& pod = cluster().pods()[id];
    const bool is_like = is_gang && pod.state == own.state && pod.shape == own.shape && AreSiblings(context, id_, id);
    if ((id != id_ && !is_like) || !seen.insert(pod.series).second) continue;
    const JobSeries& source = SourceOf(context, id);
    const auto workload = PositionOf(*source.workload, cluster().scenario());
    // A template is edited once, so of two like roles only this pod's is.
    if (id != id_ && source.workload == SourceOf(context, id_).workload) continue;
    if (source.adopts && std::ranges::any_of(sources, &Source::adopts)) continue;
    sources.push_back({workload, Index(pod.series) - Index(source.first_role), source.job, source.adopts});
  }
  return [sources, change = std::move(change)](Scenario& scenario) {
    for (const Source& source : sources) {
      // Other Pods of a dump may share the template and must stay as they are, but adopted ones follow their owner.
      const std::span<Workload> all(scenario.workloads);
      EditTemplate(source.adopts ? all : all.subspan(source.workload, 1), source.job,
                   [&](JobTemplate& edited) { EditPod(edited.roles.at(source.role), change); });
    }
  };
}

}  // namespace fakefleet

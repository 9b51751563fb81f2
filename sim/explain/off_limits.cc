#include "sim/explain/off_limits.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "models/kube/taint_meaning.h"

namespace fakefleet {
namespace {

// These name jobs whose pods have different controllers, or none.
constexpr auto kJobLabels = std::to_array<std::string_view>(
    {"jobset.sigs.k8s.io/jobset-name", "training.kubeflow.org/job-name", "kueue.x-k8s.io/pod-group-name"});

// In a rollout a Deployment has several ReplicaSets, whose names differ only in the hash at their end.
std::string_view WithoutTemplateHash(std::string_view controller, const Labels& labels) {
  const auto hash = FindLabel(labels, "pod-template-hash");
  if (hash && controller.ends_with(*hash)) controller.remove_suffix(hash->size());
  return controller;
}

}  // namespace

const JobSeries& SourceOf(const RunContext& context, PodSeriesId series) {
  const Catalog& catalog = context.catalog;
  if (catalog[series].own_name == nullptr) return catalog[catalog[series].job_series];
  const auto ids = std::views::iota(std::size_t{0}, catalog.job_series().end().index);
  const auto is_earlier = [&](std::size_t id) { return catalog[IdAt<JobSeriesId>(id)].first_role <= series; };
  return catalog[IdAt<JobSeriesId>(
      static_cast<std::size_t>(std::ranges::partition_point(ids, is_earlier) - ids.begin()) - 1)];
}

bool ServesItsNode(const RunContext& context, PodId pod) { return SourceOf(context, pod).job->serves_its_node(); }

bool AreSiblings(const RunContext& context, PodId one, PodId other) {
  const Pod& a = context.cluster.pods()[one];
  const Pod& b = context.cluster.pods()[other];
  const Job& job_a = context.jobs[a.job];
  const Job& job_b = context.jobs[b.job];
  if (job_a.series == job_b.series) return job_a.copy == job_b.copy;
  const JobTemplate& rules_a = *SourceOf(context, one).job;
  const JobTemplate& rules_b = *SourceOf(context, other).job;
  if (rules_a.namespace_name != rules_b.namespace_name) return false;
  const Labels& labels_a = context.catalog[a.series].pod->labels;
  const Labels& labels_b = context.catalog[b.series].pod->labels;
  const auto shares_label = [&](std::string_view key) {
    const auto value = FindLabel(labels_a, key);
    return value && value == FindLabel(labels_b, key);
  };
  const std::string_view controller = WithoutTemplateHash(rules_a.owner_reference, labels_a);
  return (!controller.empty() && controller == WithoutTemplateHash(rules_b.owner_reference, labels_b)) ||
         (!rules_a.gang.group.empty() && rules_a.gang.group == rules_b.gang.group) ||
         std::ranges::any_of(kJobLabels, shares_label);
}

bool IsUnwell(const NodeTemplate& node) {
  return node.unschedulable || std::ranges::any_of(node.taints, [](const Taint& taint) {
           return taint.effect != TaintEffect::kPreferNoSchedule && MeaningOf(taint) == TaintMeaning::kUnwell;
         });
}

bool AwaitsKueue(const RunContext& context, PodId pod) {
  const Pod& gated = context.cluster.pods()[pod];
  return gated.state == PodState::kHeld &&
         std::ranges::any_of(context.catalog[gated.series].pod->scheduling_gates, IsKueueGate);
}

}  // namespace fakefleet

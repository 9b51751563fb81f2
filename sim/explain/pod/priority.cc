#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/scenario/policy_parts.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/pending_pod.h"
#include "sim/scheduler/preemption.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kHighestUserPriority = 1'000'000'000;

// Rising: the pod's own, and each that just outranks some more pods.
std::vector<std::int32_t> PrioritiesWorthTrying(const PendingPod& pod) {
  const Cluster& cluster = pod.cluster();
  std::set<std::int32_t> priorities{pod.spec().priority};
  for (const ShapeId shape : IdsBelow<ShapeId>(cluster.shapes().size())) {
    const std::int32_t other = cluster.shapes()[shape].priority;
    if (cluster.BookedPods(shape) > 0 && other >= pod.spec().priority && other < kHighestUserPriority) {
      priorities.insert(other + 1);
    }
  }
  return {priorities.begin(), priorities.end()};
}

std::optional<Preemption> PreemptAt(const PendingPod& pod, std::int32_t priority) {
  PodTemplate spec = pod.spec();
  spec.priority = priority;
  spec.may_preempt = true;
  const ShapePlugins& plugins = pod.engine().framework().For(pod.ShapeFor(pod.id(), std::move(spec)));
  std::optional<Preemption> found = FindPreemption(plugins, pod.cluster(), pod.engine().sampling(), pod.id(), 0);
  // The scheduler would break a budget, but advice must not.
  if (found && !pod.cluster().budgets().AllowEviction(found->victims)) found.reset();
  return found;
}

}  // namespace

std::optional<Proposal> SuggestPriority(const PendingPod& pod) {
  const std::vector<std::int32_t> priorities = PrioritiesWorthTrying(pod);
  const auto lowest =
      std::ranges::partition_point(priorities, [&](std::int32_t each) { return !PreemptAt(pod, each); });
  const std::optional<Preemption> preemption = lowest == priorities.end() ? std::nullopt : PreemptAt(pod, *lowest);
  const auto must_stay = [&](PodId victim) { return MustStayFor(pod.engine().context(), victim, pod.id()); };
  if (!preemption) return {};
  const bool is_unfair = std::ranges::any_of(preemption->victims, must_stay);
  // kube-scheduler's real victims show in the run that proves the change. Those of other disciplines do not.
  if (is_unfair && !PolicyGoesPodByPod(pod.engine().policy().name)) return {};

  std::vector<std::string> steps;
  if (*lowest != pod.spec().priority) {
    steps.push_back(fmt::format("raise its priority from {} to {} or more", pod.spec().priority, *lowest));
  }
  if (!pod.spec().may_preempt) steps.emplace_back("drop preemptionPolicy: Never");
  if (steps.empty()) return {};
  Suggestion suggestion{.kind = "priority",
                        .change = fmt::to_string(fmt::join(steps, ", and ")),
                        .node = pod.cluster().nodes().Name(preemption->node),
                        .hurts = "any job that it then outranks"};
  ScenarioEdit edit = pod.InItsTemplate([priority = *lowest](PodTemplate& spec) {
    spec.priority = priority;
    spec.may_preempt = true;
  });
  return Proposal{.suggestion = std::move(suggestion), .edit = std::move(edit), .needs_other_victims = is_unfair};
}

}  // namespace fakefleet

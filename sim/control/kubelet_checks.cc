#include "sim/control/kubelet_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/kube/tolerations.h"
#include "sim/scheduler/node_facts.h"

namespace fakefleet {
namespace {

Admission Refusal(std::string reason, std::string_view message) {
  return {.fate = Admission::Fate::kRefused,
          .reason = std::move(reason),
          .message = fmt::format("Pod was rejected: {}", message),
          .advice =
              "a pod with a nodeName skips the scheduler, so it fails rather than waits; select the node by its "
              "kubernetes.io/hostname label instead"};
}

Admission Failed(std::string_view predicate, std::string_view why) {
  return Refusal(std::string(predicate), fmt::format("Predicate {} failed: {}", predicate, why));
}

}  // namespace

std::optional<Admission> CheckGeneralFit(const Cluster& cluster, PodId id, const PodTemplate& written) {
  const NodeId node = cluster.pods()[id].node;
  const Shape& shape = cluster.ShapeOf(id);
  const NodeKind& kind = cluster.nodes().KindOf(node);
  for (const auto [resource, amount] : shape.booked) {
    // The kubelet overlooks an extended resource that the node does not have at all.
    const std::string& name = cluster.resources().Name(resource);
    const bool is_overlooked = !cluster.resources().IsResource(resource) ||
                               (IsExtendedResource(name) && !kind.node().allocatable.contains(name));
    if (is_overlooked || cluster.Free(node, resource) >= Amount{}) continue;
    return Refusal(
        "OutOf" + name,
        fmt::format("Node didn't have enough resource: {}, requested: {}, used: {}, capacity: {}", name, amount.value,
                    (cluster.Requested(node, resource) - amount).value, kind.Allocatable(resource).value));
  }

  const NodeRules rules{.profile = shape.profile, .selector = written.node_selector, .affinity = written.node_affinity};
  if (!NodeFactsTable(rules, cluster.nodes()).Of(node).selected)
    return Failed("NodeAffinity", ReasonFor(Verdict::kNodeAffinity));

  bool clash = false;
  cluster.ForEachPodOn(
      node, [&](PodId other) { clash |= other != id && AnyClash(shape.ports, cluster.ShapeOf(other).ports); });
  if (clash) return Failed("NodePorts", ReasonFor(Verdict::kPortInUse));

  const auto evicts = [&](const Taint& taint) {
    return taint.effect == TaintEffect::kNoExecute && !AnyTolerates(written.tolerations, taint);
  };
  if (std::ranges::any_of(kind.node().taints, evicts))
    return Failed("TaintToleration", "node(s) had taints that the pod didn't tolerate");
  return std::nullopt;
}

}  // namespace fakefleet

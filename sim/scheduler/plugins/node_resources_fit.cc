#include <fmt/format.h>

#include <cmath>

#include "sim/scheduler/plugins/node_resources.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

ResourceId NonZeroTwin(ResourceId resource) {
  if (resource == ResourceId::kCpuId) return ResourceId::kNonZeroCpuId;
  return resource == ResourceId::kMemoryId ? ResourceId::kNonZeroMemoryId : resource;
}

// Empty unless the pod has pod-level requests, which the score overlooks.
Resources ScoredInPlaceOfBooked(const PodTemplate& pod) {
  return pod.resources.requests.empty() ? Resources{} : ScoredRequests(pod);
}

std::weak_ordering CompareScoredRequests(const Shape& a, const Shape& b, const Nodes& nodes) {
  const std::weak_ordering order = CompareBy<>(a, b, nodes);
  return std::is_neq(order) ? order : ScoredInPlaceOfBooked(*a.pod) <=> ScoredInPlaceOfBooked(*b.pod);
}

std::optional<KubeletRefusal> AdmitResources(const Cluster& cluster, PodId pod, const PodTemplate& /*written*/) {
  const NodeId node = cluster.pods()[pod].node;
  const NodeKind& kind = cluster.nodes().KindOf(node);
  for (const auto [resource, amount] : cluster.ShapeOf(pod).booked) {
    // The kubelet overlooks an extended resource that the node does not have at all.
    const std::string& name = cluster.resources().Name(resource);
    const bool is_overlooked = !cluster.resources().IsResource(resource) ||
                               (IsExtendedResource(name) && !kind.node().allocatable.contains(name));
    if (is_overlooked || cluster.Free(node, resource) >= Amount{}) continue;
    return KubeletRefusal{
        "OutOf" + name,
        fmt::format("Node didn't have enough resource: {}, requested: {}, used: {}, capacity: {}", name, amount.value,
                    (cluster.Requested(node, resource) - amount).value, kind.Allocatable(resource).value)};
  }
  return std::nullopt;
}

}  // namespace

NodeResourcesFit::NodeResourcesFit(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
  if (shape.profile->weights[Plugin::kNodeResourcesFit] == 0) return;
  traits_.scoring = Scoring::kByNode;
  const Resources scored = ScoredInPlaceOfBooked(*shape.pod);
  for (const auto& [name, weight, counts_fractions] : shape.profile->scored_resources) {
    const ResourceId named = handle.cluster().ResourceNamed(name);
    const ResourceId resource = counts_fractions ? cluster_.resources().WithFractions(named) : NonZeroTwin(named);
    const Amount request = scored.empty() || IsExtendedResource(name) ? shape.Booked(resource) : AmountOf(scored, name);
    if (const ScoredResource term{resource, request, weight}; term.Counts(name)) terms_.push_back(term);
  }
}

Verdict NodeResourcesFit::Filter(NodeAs node) const {
  if (cluster_.HasRoom(shape_, node.node)) return Verdict::kFeasible;
  const NodeKind& kind = cluster_.nodes().Kind(node.kind);
  const bool is_too_small = std::ranges::any_of(shape_.required, [&](const ResourceAmount& need) {
    return need.resource != ResourceId::kPodsId && need.amount > kind.Allocatable(need.resource);
  });
  return is_too_small ? kTooSmall : kShortOfResources;
}

void NodeResourcesFit::ListShortages(NodeId node, std::vector<ResourceId>& shortages) const {
  for (const auto [resource, amount] : shape_.required) {
    // A resource that is short of whole devices is short with the fractions too, and is named once.
    if (cluster_.resources().WithFractions(resource) != resource) continue;
    if (amount > cluster_.Free(node, resource)) shortages.push_back(resource);
  }
}

std::vector<std::string> NodeResourcesFit::Explain(const Rejection& rejection) const {
  std::vector<std::string> parts;
  const ResourceTable& resources = cluster_.resources();
  for (const ResourceId resource : rejection.shortages) {
    const Amount need = shape_.Booked(resource);
    const Amount all = cluster_.nodes().KindOf(rejection.node).Allocatable(resource);
    const Amount free = cluster_.Free(rejection.node, resource);
    const std::string has =
        fmt::format("{} of {} free{}", resources.Format(resource, std::max(free, Amount{})),
                    resources.Format(resource, all), free >= need ? " but kept for a nominated pod" : "");
    parts.push_back(fmt::format("{}: needs {}, {}", resources.Name(resource), resources.Format(resource, need),
                                all == Amount{} ? "the node has none" : has));
  }
  return parts;
}

std::int64_t NodeResourcesFit::OnShape(std::int64_t percent_used) const {
  const std::vector<ShapePoint>& points = shape_.profile->shape;
  if (points.empty()) return 0;
  const auto right = std::ranges::lower_bound(points, percent_used, {}, &ShapePoint::utilization);
  if (right == points.begin()) return 10 * right->score;
  const ShapePoint& left = *(right - 1);
  if (right == points.end()) return 10 * left.score;
  return 10 * left.score +
         10 * (right->score - left.score) * (percent_used - left.utilization) / (right->utilization - left.utilization);
}

std::int32_t NodeResourcesFit::Score(NodeAs node) const {
  const NodeKind& kind = cluster_.nodes().Kind(node.kind);
  const std::span<const Amount> requested = cluster_.Requested(node.node);
  const bool by_shape = shape_.profile->strategy == ScoringStrategy::kRequestedToCapacityRatio;
  const bool most_free = shape_.profile->strategy == ScoringStrategy::kLeastAllocated;
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const ScoredResource& term : terms_) {
    const std::int64_t all = kind.Allocatable(term.resource).value;
    if (all == 0) continue;
    const std::int64_t used = std::min(all, (requested[Index(term.resource)] + term.request).value);
    std::int64_t score = (most_free ? all - used : used) * 100 / all;
    if (by_shape) score = OnShape(score);
    if (by_shape && score == 0) continue;
    sum += score * term.weight;
    weights += term.weight;
  }
  if (weights == 0) return 0;
  return static_cast<std::int32_t>(by_shape ? std::llround(static_cast<double>(sum) / static_cast<double>(weights))
                                            : sum / weights);
}

const PluginSpec kNodeResourcesFit{.name = Name(Plugin::kNodeResourcesFit),
                                   .id = Plugin::kNodeResourcesFit,
                                   .reads = Reads::kNodePods,
                                   .compare = CompareScoredRequests,
                                   .admit = AdmitResources,
                                   .admit_order = 1};

}  // namespace fakefleet

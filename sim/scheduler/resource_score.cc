#include "sim/scheduler/resource_score.h"

#include <algorithm>
#include <cmath>

namespace fakefleet {
namespace {

bool CountsUnasked(std::string_view resource) {
  return resource == kCpu || resource == kMemory || resource == kEphemeralStorage;
}

ResourceId NonZeroTwin(ResourceId resource) {
  if (resource == ResourceId::kCpuId) return ResourceId::kNonZeroCpuId;
  return resource == ResourceId::kMemoryId ? ResourceId::kNonZeroMemoryId : resource;
}

}  // namespace

ResourceScore::ResourceScore(const Shape& shape, Cluster& cluster) : profile_(shape.profile) {
  const auto add = [&](std::vector<Term>& terms, std::string_view name, ResourceId resource, std::int64_t weight) {
    const Amount request = shape.Booked(resource);
    if (name != kPods && (request > Amount{} || CountsUnasked(name))) terms.push_back({resource, request, weight});
  };
  if (profile_->weights[Plugin::kNodeResourcesFit] > 0) {
    for (const auto& [name, weight, counts_fractions] : profile_->scored_resources) {
      const ResourceId resource = cluster.ResourceNamed(name);
      add(fit_, name, counts_fractions ? cluster.resources().WithFractions(resource) : NonZeroTwin(resource), weight);
    }
  }
  if (profile_->weights[Plugin::kBalancedAllocation] > 0) {
    for (const std::string& name : profile_->balanced_resources) add(balance_, name, cluster.ResourceNamed(name), 1);
    if (std::ranges::all_of(balance_, [](const Term& term) { return term.request == Amount{}; })) balance_.clear();
  }
}

std::int64_t ResourceScore::OnShape(std::int64_t percent_used) const {
  const std::vector<ShapePoint>& points = profile_->shape;
  if (points.empty()) return 0;
  const auto right = std::ranges::lower_bound(points, percent_used, {}, &ShapePoint::utilization);
  if (right == points.begin()) return 10 * right->score;
  const ShapePoint& left = *(right - 1);
  if (right == points.end()) return 10 * left.score;
  return 10 * left.score +
         10 * (right->score - left.score) * (percent_used - left.utilization) / (right->utilization - left.utilization);
}

std::int64_t ResourceScore::Fit(const NodeKind& kind, std::span<const Amount> requested) const {
  const bool by_shape = profile_->strategy == ScoringStrategy::kRequestedToCapacityRatio;
  const bool most_free = profile_->strategy == ScoringStrategy::kLeastAllocated;
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const Term& term : fit_) {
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
  return by_shape ? std::llround(static_cast<double>(sum) / static_cast<double>(weights)) : sum / weights;
}

std::int64_t ResourceScore::Balance(const NodeKind& kind, std::span<const Amount> requested) const {
  const auto for_each_fraction = [&](auto visit) {
    for (const Term& term : balance_) {
      const Amount all = kind.Allocatable(term.resource);
      if (all == Amount{}) continue;
      const Amount used = requested[Index(term.resource)] + term.request;
      visit(std::min(1.0, static_cast<double>(used.value) / static_cast<double>(all.value)));
    }
  };
  int count = 0;
  double sum = 0;
  double difference = 0;
  for_each_fraction([&](double fraction) {
    ++count;
    sum += fraction;
    difference = fraction - difference;
  });
  double deviation = count == 2 ? std::abs(difference / 2) : 0;
  if (count > 2) {
    const double mean = sum / count;
    double squares = 0;
    for_each_fraction([&](double fraction) { squares += (fraction - mean) * (fraction - mean); });
    deviation = std::sqrt(squares / count);
  }
  return static_cast<std::int64_t>((1 - deviation) * 100);
}

}  // namespace fakefleet

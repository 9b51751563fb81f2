#include "sim/policy/disciplines/backfill/forecast.h"

#include <algorithm>

namespace fakefleet {

void Forecast::Reset(const GangShape& gang) {
  needed_ = gang.needed;
  resources_.clear();
  parts_.clear();
  plan_.clear();
  free_.resize(cluster_.nodes().size() * cluster_.resources().size());
  held_.assign(free_.size(), {});
  for (const GangShape::Part& pods : gang.parts) {
    Part& part = parts_.emplace_back(
        Part{pods, &framework_.For(pods.shape), IdVector<NodeId, std::int64_t>(cluster_.nodes().size())});
    for (const auto [resource, amount] : part.plugins->shape().required) {
      if (std::ranges::count(resources_, resource) > 0) continue;
      resources_.push_back(resource);
      for (const NodeId node : cluster_.nodes().ids()) free_[Cell(node, resource)] = cluster_.Free(node, resource);
    }
    for (const NodeId node : cluster_.nodes().ids()) Count(part, node);
    plan_.insert(plan_.end(), part.pods, kNo<NodeId>);
  }
}

void Forecast::Count(Part& part, NodeId node) const {
  if (part.only_node != kNo<NodeId> && part.only_node != node) return;
  const auto free = [&](ResourceId resource) { return free_[Cell(node, resource)]; };
  const std::int64_t slots = CountSlots(*part.plugins, node, free, part.pods);
  part.total_slots += slots - std::exchange(part.slots[node], slots);
}

void Forecast::Change(ShapeId shape, NodeId node, int sign) {
  for (const ResourceId resource : resources_)
    free_[Cell(node, resource)] += cluster_.shapes()[shape].Booked(resource) * sign;
  for (Part& part : parts_) Count(part, node);
}

bool Forecast::HoldsPlan(NodeId node, const Shape* beside) const {
  return std::ranges::all_of(resources_, [&](ResourceId resource) {
    const Amount held = held_[Cell(node, resource)];
    return held == Amount{} ||
           held + (beside == nullptr ? Amount{} : beside->Booked(resource)) <= free_[Cell(node, resource)];
  });
}

void Forecast::Hold(const Part& part, NodeId node, std::int64_t pods) {
  for (const auto [resource, amount] : part.plugins->shape().required) held_[Cell(node, resource)] += amount * pods;
}

void Forecast::HoldPlan(int sign) {
  auto node = plan_.begin();
  for (const Part& part : parts_) {
    for (std::uint32_t pod = 0; pod < part.pods; ++pod, ++node) {
      if (*node != kNo<NodeId>) Hold(part, *node, sign);
    }
  }
}

bool Forecast::Replan() {
  std::int64_t most = 0;
  for (const Part& part : parts_) most += std::min<std::int64_t>(part.pods, part.total_slots);
  if (most < needed_) return false;

  HoldPlan(-1);
  old_plan_.swap(plan_);
  plan_.clear();
  std::int64_t missing = needed_;
  for (const Part& part : parts_) {
    const std::size_t end = plan_.size() + part.pods;
    for (const NodeId node : cluster_.nodes().ids()) {
      const std::int64_t wanted = std::min(static_cast<std::int64_t>(end - plan_.size()), missing);
      if (wanted == 0) break;
      if (part.slots[node] == 0) continue;
      const auto left = [&](ResourceId resource) { return free_[Cell(node, resource)] - held_[Cell(node, resource)]; };
      const std::int64_t pods = CountSlots(part.plugins->shape().required, left, wanted);
      Hold(part, node, pods);
      plan_.insert(plan_.end(), static_cast<std::size_t>(pods), node);
      missing -= pods;
    }
    plan_.resize(end, kNo<NodeId>);
  }
  if (missing == 0) return true;
  HoldPlan(-1);
  plan_.swap(old_plan_);
  HoldPlan(+1);
  return false;
}

}  // namespace fakefleet

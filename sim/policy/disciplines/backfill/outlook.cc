#include "sim/policy/disciplines/backfill/outlook.h"

#include <algorithm>

namespace fakefleet {
namespace {

std::int64_t AmountOf(std::span<const ResourceAmount> amounts, ResourceId resource) {
  const auto found = std::ranges::find(amounts, resource, &ResourceAmount::resource);
  return found == amounts.end() ? 0 : found->amount.value;
}

}  // namespace

void Outlook::Reset(const GangShape& gang) {
  columns_.clear();
  for (const GangShape::Part& part : gang.parts) {
    for (const ResourceAmount& need : cluster_.shapes()[part.shape].required) {
      if (std::ranges::find(columns_, need.resource) == columns_.end()) columns_.push_back(need.resource);
    }
  }
  // Devices come last in a shape, and are what a node most often lacks.
  std::ranges::reverse(columns_);
  free_.resize(cluster_.nodes().size() * columns_.size());
  held_.assign(free_.size(), 0);
  for (const NodeId node : cluster_.nodes().ids()) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      free_[Cell(node, column)] = cluster_.Free(node, columns_[column]).value;
    }
  }
  needed_ = gang.needed;
  seats_.clear();
  parts_.resize(gang.parts.size());
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    Part& part = parts_[i];
    part.pods = gang.parts[i];
    part.facts = &framework_.For(part.pods.shape).facts();
    part.needs.clear();
    for (const ResourceId resource : columns_)
      part.needs.push_back(AmountOf(cluster_.shapes()[part.pods.shape].required, resource));
    part.slots.assign(cluster_.nodes().size(), 0);
    part.total_slots = 0;
    for (const NodeId node : cluster_.nodes().ids()) Count(part, node);
    seats_.insert(seats_.end(), part.pods.pods, kNo<NodeId>);
  }
}

void Outlook::Count(Part& part, NodeId node) const {
  std::int64_t slots = part.pods.only_node == kNo<NodeId> || part.pods.only_node == node ? part.pods.pods : 0;
  for (std::size_t column = 0; column < columns_.size() && slots > 0; ++column) {
    const std::int64_t need = part.needs[column];
    const std::int64_t free = free_[Cell(node, column)];
    if (need == 0) continue;
    if (free < need) {
      slots = 0;
    } else if (slots > 1) {
      slots = std::min(slots, free / need);
    }
  }
  if (slots > 0 && part.facts->Of(node).verdict != Verdict::kFeasible) slots = 0;
  part.total_slots += slots - std::exchange(part.slots[Index(node)], slots);
}

void Outlook::Change(ShapeId shape, NodeId node, int sign) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    free_[Cell(node, column)] += sign * AmountOf(cluster_.shapes()[shape].booked, columns_[column]);
  }
  for (Part& part : parts_) Count(part, node);
}

bool Outlook::HasRoom(const Part& part, NodeId node) const {
  if (part.slots[Index(node)] == 0) return false;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const std::size_t cell = Cell(node, column);
    if (part.needs[column] > 0 && held_[cell] + part.needs[column] > free_[cell]) return false;
  }
  return true;
}

bool Outlook::HoldsItsSeats(NodeId node) const {
  for (std::size_t cell = Cell(node, 0); cell < Cell(node, columns_.size()); ++cell) {
    if (held_[cell] > 0 && held_[cell] > free_[cell]) return false;
  }
  return true;
}

bool Outlook::CanSpare(ShapeId shape, NodeId node) const {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const std::size_t cell = Cell(node, column);
    if (held_[cell] > 0 && held_[cell] + AmountOf(cluster_.shapes()[shape].booked, columns_[column]) > free_[cell])
      return false;
  }
  return true;
}

void Outlook::Hold(const Part& part, NodeId node, int sign) {
  for (std::size_t column = 0; column < columns_.size(); ++column)
    held_[Cell(node, column)] += sign * part.needs[column];
}

void Outlook::HoldSeats(int sign) {
  auto seat = seats_.begin();
  for (const Part& part : parts_) {
    for (std::uint32_t pod = 0; pod < part.pods.pods; ++pod, ++seat) {
      if (*seat != kNo<NodeId>) Hold(part, *seat, sign);
    }
  }
}

bool Outlook::Seat() {
  std::int64_t most = 0;
  for (const Part& part : parts_) most += std::min<std::int64_t>(part.pods.pods, part.total_slots);
  if (most < needed_) return false;

  HoldSeats(-1);
  old_seats_.swap(seats_);
  seats_.clear();
  std::int64_t seated = 0;
  for (const Part& part : parts_) {
    const std::size_t end = seats_.size() + part.pods.pods;
    for (const NodeId node : cluster_.nodes().ids()) {
      for (; seats_.size() < end && seated < needed_ && HasRoom(part, node); ++seated) {
        Hold(part, node, +1);
        seats_.push_back(node);
      }
      if (seats_.size() == end) break;
    }
    seats_.resize(end, kNo<NodeId>);
  }
  if (seated == needed_) return true;
  HoldSeats(-1);
  seats_.swap(old_seats_);
  HoldSeats(+1);
  return false;
}

}  // namespace fakefleet

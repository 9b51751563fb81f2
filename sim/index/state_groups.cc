#include "sim/index/state_groups.h"

#include <algorithm>
#include <bit>

namespace fakefleet {

StateGroups::StateGroups(const Cluster& cluster)
    : cluster_(cluster),
      columns_(cluster, [this](std::size_t row) { return Members(row).front(); }),
      buckets_(std::bit_ceil(2 * cluster.nodes().size() + 1), kNo<GroupId>),
      seats_(cluster.nodes().size()) {}

void StateGroups::Refresh() {
  cluster_.changes().CatchUp(seen_, seats_.size(), [this](NodeId node) { Reseat(node); });
}

void StateGroups::Reseat(NodeId node) {
  const std::span<const Amount> requested = cluster_.Requested(node);
  state_.resize(requested.size());
  std::ranges::transform(requested, state_.begin(), &Amount::value);
  // The number of pods matters only as to whether one more fits, so its place can hold the kind too.
  state_[Index(ResourceId::kPodsId)] = static_cast<std::int64_t>(2 * Index(cluster_.nodes().KindIdOf(node))) +
                                       (cluster_.Free(node, ResourceId::kPodsId) > Amount{} ? 1 : 0);
  std::uint64_t hash = 0;
  for (const std::int64_t value : state_) {
    hash = (std::rotl(hash, 27) ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  }
  const auto bucket = static_cast<std::uint32_t>((hash >> 32) & (buckets_.size() - 1));

  GroupId group = buckets_[bucket];
  while (group != kNo<GroupId> && groups_[group].state != state_) group = groups_[group].next_in_bucket;
  if (group != kNo<GroupId> && group == seats_[node].group) return;
  Leave(node);
  if (group == kNo<GroupId>) group = Found(node, bucket);
  std::vector<NodeId>& members = groups_[group].members;
  seats_[node] = {group, static_cast<std::uint32_t>(members.size())};
  members.push_back(node);
}

void StateGroups::Leave(NodeId node) {
  const Seat seat = seats_[node];
  if (seat.group == kNo<GroupId>) return;
  std::vector<NodeId>& members = groups_[seat.group].members;
  seats_[members.back()].position = seat.position;
  members[seat.position] = members.back();
  members.pop_back();
  if (members.empty()) Dissolve(seat.group);
}

std::uint32_t StateGroups::ShelfFor(NodeId node) const {
  double load = 0;
  for (const ResourceId resource : {ResourceId::kNonZeroCpuId, ResourceId::kNonZeroMemoryId}) {
    const auto all = static_cast<double>(cluster_.nodes().KindOf(node).Allocatable(resource).value);
    if (all > 0) load += 50 * std::min(1.0, static_cast<double>(cluster_.Requested(node, resource).value) / all);
  }
  return std::min(static_cast<std::uint32_t>(load / kShelfPercent), std::uint32_t{kShelves - 1});
}

void StateGroups::MoveRow(std::size_t from, std::size_t to) {
  if (from == to) return;
  columns_.Copy(from, to);
  group_in_row_[to] = group_in_row_[from];
  groups_[group_in_row_[to]].row = static_cast<std::uint32_t>(to);
}

StateGroups::GroupId StateGroups::Found(NodeId node, std::uint32_t bucket) {
  if (vacant_.empty()) vacant_.push_back(groups_.Add({}));
  const GroupId id = vacant_.back();
  vacant_.pop_back();
  Group& group = groups_[id];
  group.state = state_;
  group.shelf = ShelfFor(node);
  group.bucket = bucket;
  group.next_in_bucket = std::exchange(buckets_[bucket], id);
  group_in_row_.push_back(id);
  columns_.Resize(size());
  // Each later shelf makes way by moving its first row to its end.
  std::size_t hole = size() - 1;
  for (std::size_t shelf = kShelves - 1; shelf > group.shelf; --shelf) {
    MoveRow(shelf_ends_[shelf - 1], hole);
    hole = shelf_ends_[shelf - 1];
    ++shelf_ends_[shelf];
  }
  ++shelf_ends_[group.shelf];
  group.row = static_cast<std::uint32_t>(hole);
  group_in_row_[hole] = id;
  columns_.Set(group.row, node);
  return id;
}

void StateGroups::Dissolve(GroupId id) {
  const Group& group = groups_[id];
  GroupId* link = &buckets_[group.bucket];
  while (*link != id) link = &groups_[*link].next_in_bucket;
  *link = group.next_in_bucket;

  std::size_t hole = group.row;
  for (std::size_t shelf = group.shelf; shelf < kShelves; ++shelf) {
    MoveRow(--shelf_ends_[shelf], hole);
    hole = shelf_ends_[shelf];
  }
  group_in_row_.pop_back();
  columns_.Resize(size());
  vacant_.push_back(id);
}

}  // namespace fakefleet

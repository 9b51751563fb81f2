#include "sim/scheduler/index/state_groups.h"

#include <algorithm>
#include <bit>

#include "sim/core/prefetch.h"

namespace fakefleet {

StateGroups::StateGroups(const Cluster& cluster)
    : cluster_(cluster),
      columns_(cluster, [this](std::size_t row) { return Members(row).front(); }),
      buckets_(64, kNo<GroupId>),
      seats_(cluster.nodes().size()) {}

NodeId StateGroups::Take(std::size_t row, std::size_t member) const {
  const std::span<const NodeId> members = Members(row);
  Prefetch(seats_[members.back()]);
  Prefetch(seats_[members[member]]);
  Prefetch(cluster_.Requested(members[member]));
  return members[member];
}

void StateGroups::Refresh() {
  const ChangeLog& changes = cluster_.changes();
  constexpr ChangeLog::Position kMostFetched = 16;
  if (changes.end() - seen_ <= kMostFetched) {
    for (ChangeLog::Position at = seen_; at != changes.end(); ++at) Prefetch(seats_[changes[at]]);
  }
  changes.CatchUp(seen_, seats_.size(), [this](NodeId node) { Reseat(node); });
}

void StateGroups::Reseat(NodeId node) {
  const std::span<const Amount> requested = cluster_.Requested(node);
  state_.resize(requested.size());
  std::ranges::transform(requested, state_.begin(), &Amount::value);
  // The number of pods matters only as to whether one more fits, so its place can hold the kind too.
  state_[Index(ResourceId::kPodsId)] = static_cast<std::int64_t>(2 * Index(cluster_.nodes().KindIdOf(node))) +
                                       (cluster_.Free(node, ResourceId::kPodsId) > Amount{} ? 1 : 0);
  std::uint64_t mixed = 0;
  for (const std::int64_t value : state_) {
    mixed = (std::rotl(mixed, 27) ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  }
  const auto hash = static_cast<std::uint32_t>(mixed >> 32);

  GroupId group = BucketFor(hash);
  while (group != kNo<GroupId> && (groups_[group].hash != hash || groups_[group].state != state_)) {
    group = groups_[group].next_in_bucket;
  }
  if (group != kNo<GroupId> && group == seats_[node].group) return;
  Leave(node);
  if (group == kNo<GroupId>) {
    group = Found(node, hash);
  } else if (hole_shelf_) {
    MoveHoleTo(kShelves - 1);
    ShiftRows();
    --shelf_ends_.back();
    group_in_row_.pop_back();
    columns_.Resize(size());
  }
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

void StateGroups::MoveHoleTo(std::size_t shelf) {
  const auto pass = [&](std::uint32_t row) {
    if (row != hole_path_.back()) hole_path_.push_back(row);
  };
  std::size_t at = hole_shelf_.value_or(shelf);
  for (; at < shelf; ++at) {
    --shelf_ends_[at];
    pass(shelf_ends_[at + 1] - 1);
  }
  for (; at > shelf; --at) pass(shelf_ends_[at - 1]++);
}

void StateGroups::ShiftRows() {
  columns_.Shift(hole_path_);
  for (std::size_t i = 1; i < hole_path_.size(); ++i) {
    const GroupId moved = group_in_row_[hole_path_[i - 1]] = group_in_row_[hole_path_[i]];
    groups_[moved].row = hole_path_[i - 1];
  }
  hole_shelf_.reset();
}

void StateGroups::GrowBuckets() {
  for (GroupId id : std::exchange(buckets_, std::vector(2 * buckets_.size(), kNo<GroupId>))) {
    while (id != kNo<GroupId>) {
      Group& group = groups_[id];
      id = std::exchange(group.next_in_bucket, std::exchange(BucketFor(group.hash), id));
    }
  }
}

StateGroups::GroupId StateGroups::Found(NodeId node, std::uint32_t hash) {
  if (buckets_.size() < 4 * size()) GrowBuckets();
  if (vacant_.empty()) vacant_.push_back(groups_.Add({}));
  const GroupId id = vacant_.back();
  vacant_.pop_back();
  Group& group = groups_[id];
  group.state = state_;
  group.shelf = ShelfFor(node);
  group.hash = hash;
  group.next_in_bucket = std::exchange(BucketFor(hash), id);
  if (!hole_shelf_) {
    hole_shelf_ = kShelves - 1;
    hole_path_.assign(1, shelf_ends_.back()++);
    group_in_row_.push_back(id);
    columns_.Resize(size());
  }
  MoveHoleTo(group.shelf);
  ShiftRows();
  group.row = hole_path_.back();
  group_in_row_[group.row] = id;
  columns_.Set(group.row, node);
  return id;
}

void StateGroups::Dissolve(GroupId id) {
  const Group& group = groups_[id];
  GroupId* link = &BucketFor(group.hash);
  while (*link != id) link = &groups_[*link].next_in_bucket;
  *link = group.next_in_bucket;

  hole_shelf_ = group.shelf;
  hole_path_.assign({group.row, shelf_ends_[group.shelf] - 1});
  vacant_.push_back(id);
}

}  // namespace fakefleet

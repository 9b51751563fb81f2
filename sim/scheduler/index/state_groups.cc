#include "sim/scheduler/index/state_groups.h"

#include <algorithm>
#include <bit>

#include "sim/core/prefetch.h"

namespace fakefleet {

StateGroups::StateGroups(const Cluster& cluster)
    : cluster_(cluster),
      columns_(cluster, [this](std::size_t row) { return Members(row).front(); }),
      buckets_(64, kNo<GroupId>),
      memberships_(cluster.nodes().size()) {}

NodeId StateGroups::Take(std::size_t row, std::size_t member) const {
  const std::span<const NodeId> members = Members(row);
  Prefetch(memberships_[members.back()]);
  Prefetch(memberships_[members[member]]);
  Prefetch(cluster_.Requested(members[member]));
  return members[member];
}

void StateGroups::Refresh() {
  const ChangeLog& changes = cluster_.changes();
  constexpr ChangeLog::Position kMostFetched = 16;
  if (changes.end() - seen_ <= kMostFetched) {
    for (ChangeLog::Position at = seen_; at != changes.end(); ++at) Prefetch(memberships_[changes[at]]);
  }
  changes.CatchUp(seen_, memberships_.size(), [this](NodeId node) { Regroup(node); });
}

void StateGroups::Regroup(NodeId node) {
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
  if (group != kNo<GroupId> && group == memberships_[node].group) return;
  Leave(node);
  if (group == kNo<GroupId>) {
    group = AddGroup(node, hash);
  } else if (hole_band_) {
    MoveHoleTo(kBands - 1);
    ShiftRows();
    --band_ends_.back();
    group_in_row_.pop_back();
    columns_.Resize(size());
  }
  std::vector<NodeId>& members = groups_[group].members;
  memberships_[node] = {group, static_cast<std::uint32_t>(members.size())};
  members.push_back(node);
}

void StateGroups::Leave(NodeId node) {
  const Membership membership = memberships_[node];
  if (membership.group == kNo<GroupId>) return;
  std::vector<NodeId>& members = groups_[membership.group].members;
  memberships_[members.back()].position = membership.position;
  members[membership.position] = members.back();
  members.pop_back();
  if (members.empty()) RemoveGroup(membership.group);
}

std::uint32_t StateGroups::BandFor(NodeId node) const {
  double load = 0;
  for (const ResourceId resource : {ResourceId::kNonZeroCpuId, ResourceId::kNonZeroMemoryId}) {
    const auto all = static_cast<double>(cluster_.nodes().KindOf(node).Allocatable(resource).value);
    if (all > 0) load += 50 * std::min(1.0, static_cast<double>(cluster_.Requested(node, resource).value) / all);
  }
  return std::min(static_cast<std::uint32_t>(load / kBandPercent), std::uint32_t{kBands - 1});
}

void StateGroups::MoveHoleTo(std::size_t band) {
  const auto pass = [&](std::uint32_t row) {
    if (row != hole_path_.back()) hole_path_.push_back(row);
  };
  std::size_t at = hole_band_.value_or(band);
  for (; at < band; ++at) {
    --band_ends_[at];
    pass(band_ends_[at + 1] - 1);
  }
  for (; at > band; --at) pass(band_ends_[at - 1]++);
}

void StateGroups::ShiftRows() {
  columns_.Shift(hole_path_);
  for (std::size_t i = 1; i < hole_path_.size(); ++i) {
    const GroupId moved = group_in_row_[hole_path_[i - 1]] = group_in_row_[hole_path_[i]];
    groups_[moved].row = hole_path_[i - 1];
  }
  hole_band_.reset();
}

void StateGroups::GrowBuckets() {
  for (GroupId id : std::exchange(buckets_, std::vector(2 * buckets_.size(), kNo<GroupId>))) {
    while (id != kNo<GroupId>) {
      Group& group = groups_[id];
      id = std::exchange(group.next_in_bucket, std::exchange(BucketFor(group.hash), id));
    }
  }
}

StateGroups::GroupId StateGroups::AddGroup(NodeId node, std::uint32_t hash) {
  if (buckets_.size() < 4 * size()) GrowBuckets();
  if (vacant_.empty()) vacant_.push_back(groups_.Add({}));
  const GroupId id = vacant_.back();
  vacant_.pop_back();
  Group& group = groups_[id];
  group.state = state_;
  group.band = BandFor(node);
  group.hash = hash;
  group.next_in_bucket = std::exchange(BucketFor(hash), id);
  if (!hole_band_) {
    hole_band_ = kBands - 1;
    hole_path_.assign(1, band_ends_.back()++);
    group_in_row_.push_back(id);
    columns_.Resize(size());
  }
  MoveHoleTo(group.band);
  ShiftRows();
  group.row = hole_path_.back();
  group_in_row_[group.row] = id;
  columns_.Set(group.row, node);
  return id;
}

void StateGroups::RemoveGroup(GroupId id) {
  const Group& group = groups_[id];
  GroupId* link = &BucketFor(group.hash);
  while (*link != id) link = &groups_[*link].next_in_bucket;
  *link = group.next_in_bucket;

  hole_band_ = group.band;
  hole_path_.assign({group.row, band_ends_[group.band] - 1});
  vacant_.push_back(id);
}

}  // namespace fakefleet

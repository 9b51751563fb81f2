#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/cluster/cluster.h"
#include "sim/scheduler/index/columns.h"

namespace fakefleet {

// Nodes of one kind with the same amounts booked, a row for each such group. However large the cluster, a few pod
// shapes make only a few hundred states, so a search that must see every node scans these rows instead.
class StateGroups {
 public:
  explicit StateGroups(const Cluster& cluster);
  StateGroups(const StateGroups&) = delete;
  StateGroups& operator=(const StateGroups&) = delete;

  // Catches up with the cluster. The rest holds only between this and the cluster's next change.
  void Refresh();

  [[nodiscard]] std::size_t size() const { return group_in_row_.size(); }
  [[nodiscard]] std::span<const NodeId> Members(std::size_t row) const { return groups_[group_in_row_[row]].members; }
  // A member that is about to be booked. It fetches what moving that node will touch.
  [[nodiscard]] NodeId Take(std::size_t row, std::size_t member) const;
  [[nodiscard]] Columns& columns() { return columns_; }

  // Rows are sorted into bands by their load, the mean of their non-zero requests of cpu and memory in percent.
  static double LeastLoadOn(std::size_t band) { return static_cast<double>(band) * kBandPercent; }
  // The row after the band's last.
  [[nodiscard]] std::size_t EndOf(std::size_t band) const { return band_ends_[band]; }

 private:
  static constexpr std::size_t kBands = 40;
  static constexpr double kBandPercent = 100.0 / kBands;

  enum class GroupId : std::uint32_t {};
  struct Group {
    std::vector<std::int64_t> state;
    std::vector<NodeId> members;
    std::uint32_t row = 0, hash = 0, band = 0;
    GroupId next_in_bucket = kNo<GroupId>;
  };
  struct Membership {
    GroupId group = kNo<GroupId>;
    std::uint32_t position = 0;
  };

  void Regroup(NodeId node);
  void Leave(NodeId node);
  GroupId AddGroup(NodeId node, std::uint32_t hash);
  GroupId& BucketFor(std::uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }
  void GrowBuckets();
  void RemoveGroup(GroupId id);
  [[nodiscard]] std::uint32_t BandFor(NodeId node) const;
  // The hole is a row that no group has, at the end of its band. The bands between make way by a row each.
  void MoveHoleTo(std::size_t band);
  void ShiftRows();

  const Cluster& cluster_;
  ChangeLog::Position seen_ = ChangeLog::kUnread;
  Columns columns_;
  IdVector<GroupId, Group> groups_;  // A removed one keeps its memory for the next.
  std::vector<GroupId> vacant_, group_in_row_, buckets_;
  IdVector<NodeId, Membership> memberships_;
  std::array<std::uint32_t, kBands> band_ends_{};
  // A node mostly leaves one band for another near it, so the row that it frees is kept for the one that it needs.
  std::optional<std::size_t> hole_band_;
  std::vector<std::uint32_t> hole_path_;  // The rows that the hole has passed through, while the contents lag behind.
  std::vector<std::int64_t> state_;       // Of the node being regrouped.
};

}  // namespace fakefleet

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/cluster/cluster.h"
#include "sim/index/columns.h"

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
  [[nodiscard]] Columns& columns() { return columns_; }

  // Rows are filed on shelves by their load, the mean of their non-zero requests of cpu and memory in percent.
  static double LeastLoadOn(std::size_t shelf) { return static_cast<double>(shelf) * kShelfPercent; }
  // The row after the shelf's last.
  [[nodiscard]] std::size_t EndOf(std::size_t shelf) const { return shelf_ends_[shelf]; }

 private:
  static constexpr std::size_t kShelves = 40;
  static constexpr double kShelfPercent = 100.0 / kShelves;

  enum class GroupId : std::uint32_t {};
  struct Group {
    std::vector<std::int64_t> state;
    std::vector<NodeId> members;
    std::uint32_t row = 0, bucket = 0, shelf = 0;
    GroupId next_in_bucket = kNo<GroupId>;
  };
  struct Seat {
    GroupId group = kNo<GroupId>;
    std::uint32_t position = 0;
  };

  void Reseat(NodeId node);
  void Leave(NodeId node);
  GroupId Found(NodeId node, std::uint32_t bucket);
  void Dissolve(GroupId id);
  [[nodiscard]] std::uint32_t ShelfFor(NodeId node) const;
  void MoveRow(std::size_t from, std::size_t to);

  const Cluster& cluster_;
  ChangeLog::Position seen_ = ChangeLog::kUnread;
  Columns columns_;
  IdVector<GroupId, Group> groups_;  // A dissolved one keeps its memory for the next.
  std::vector<GroupId> vacant_, group_in_row_, buckets_;
  IdVector<NodeId, Seat> seats_;
  std::array<std::size_t, kShelves> shelf_ends_{};
  std::vector<std::int64_t> state_;  // Of the node being seated.
};

}  // namespace fakefleet

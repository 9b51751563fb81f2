#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/core/random.h"
#include "sim/scheduler/framework.h"
#include "sim/scheduler/index/bitmap_search.h"
#include "sim/scheduler/index/columns.h"
#include "sim/scheduler/index/score_tree.h"
#include "sim/scheduler/index/state_groups.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

// Reaches kube-scheduler's decision at a fraction of its cost. It takes the first of these ways that applies:
//   a short list   the pod is pinned, or last time hardly any node had room and few have changed since
//   state groups   every node must be seen, and nodes in the same state fare the same
//   a score tree   the shape is so busy that keeping its scores costs less than scanning for them
//   bitmaps        the same, for a shape whose nodes must be compared or whose filters read whole domains
//   a window       a vectorised scan of the sample
// PlainScan is the definition that each of them must agree with.
class NodeIndex {
 public:
  // Both must outlive it.
  NodeIndex(const Cluster& cluster, Sampling& sampling, RandomStream tie_breaks, bool counts_effort = false);
  NodeIndex(const NodeIndex&) = delete;
  NodeIndex& operator=(const NodeIndex&) = delete;

  // One of the best nodes of the sample, chosen uniformly; moves the sampling on. `self` may be kNo.
  std::optional<NodeId> Best(const ShapePlugins& plugins, PodId self);
  // Of the last search, as the plain scan would have made it. Requires `counts_effort`.
  [[nodiscard]] SearchEffort effort() const { return effort_; }

 private:
  struct ShapeMemory {
    // If `has_shortlist`: every node that had room and the right facts at `listed_at`.
    bool has_shortlist = false;
    std::vector<NodeId> shortlist;
    ChangeLog::Position listed_at = 0;

    std::unique_ptr<ScoreTree> tree;
    ChangeLog::Position tree_at = ChangeLog::kUnread;
    std::uint64_t tree_state = 0;  // The plugins' BoundsDigest when the tree was filled.
    ChangeLog::Position asked_at = 0;
    std::size_t last_examined = 0;
    std::int64_t tree_savings = 0;  // What a tree has saved of late, or would have, in rows scanned.
  };

  bool UpdateShortlist(const ShapePlugins& plugins, ShapeMemory& memory) const;
  bool EarnsTree(const ShapePlugins& plugins, ShapeMemory& memory);
  // Scans `count` nodes from so many steps into the search, which must not pass the end of the list.
  std::size_t ScanStretch(const ShapePlugins& plugins, PodId self, const Columns::Plan& plan, std::size_t step,
                          std::size_t count, std::vector<NodeId>& fitting);

  struct BandScan {
    std::size_t rows = 0, found = 0;
    std::int32_t top = kUnfit;
    std::size_t first_at_top = 0, end_at_top = 0;  // The rows with that bound lie between these.
  };
  // Bands come in order of load, so it stops at one whose every node must score `margin` below the best bound so far.
  BandScan ScanBands(const ShapePlugins& plugins, const Columns::Plan& plan,
                     const std::optional<Columns::Ceiling>& ceiling, std::int32_t margin);

  std::size_t CountFeasible(const ShapePlugins& plugins, const Columns::Plan& plan, std::size_t scanned);
  void NoteEffort(std::size_t filtered, std::size_t feasible) {
    effort_ = {static_cast<std::uint32_t>(filtered), static_cast<std::uint32_t>(feasible)};
  }

  std::optional<NodeId> FromList(const ShapePlugins& plugins, PodId self, ShapePlugins::NodeList list);
  std::optional<NodeId> FromGroups(const ShapePlugins& plugins, ShapeMemory& memory);
  std::optional<NodeId> FromTree(const ShapePlugins& plugins, ShapeMemory& memory, std::size_t enough);
  std::optional<NodeId> FromBitmaps(const BitmapIndex& bitmaps, PodId self, ShapeMemory& memory, std::size_t enough);
  std::optional<NodeId> FromWindow(const ShapePlugins& plugins, PodId self, ShapeMemory& memory, std::size_t enough);

  // Applies what the kernel leaves out to rows `first` to `last` of `scores_`. Returns how many are feasible.
  template <typename NodeOf>
  std::size_t Refine(const ShapePlugins& plugins, const Columns::Plan& plan, std::size_t first, std::size_t last,
                     NodeOf node_of);
  // The winning row among `scores`, which hold bounds. Requires a feasible one.
  template <typename NodeOf, typename SizeOf>
  std::size_t Pick(const ShapePlugins& plugins, std::span<std::int32_t> scores, bool compare, NodeOf node_of,
                   SizeOf size_of);

  const Cluster& cluster_;
  Sampling& sampling_;
  RandomStream random_;
  bool counts_effort_;
  SearchEffort effort_;
  IdVector<ShapeId, ShapeMemory> memories_;
  std::size_t trees_ = 0;
  BitmapIndexes bitmaps_;
  BitmapSearch bitmap_search_;
  std::unique_ptr<StateGroups> groups_;
  Columns columns_;  // A row for each node, in scan order.
  ChangeLog::Position columns_at_ = ChangeLog::kUnread;

  // Scratch space.
  std::vector<std::int32_t> scores_, compared_;
  std::vector<std::uint32_t> rows_;
  std::vector<NodeId> listed_, feasible_;
};

}  // namespace fakefleet

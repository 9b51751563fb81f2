#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/scheduler/preemption.h"

namespace fakefleet {

// Reaches FindPreemption's answer without trying evictions on hundreds of nodes. For a shape that preempts often, it
// remembers what preempting on each node would cost, and works that out again only for nodes that have changed.
class VictimIndex {
 public:
  // Both must outlive it.
  VictimIndex(Cluster& cluster, const Sampling& sampling) : cluster_(cluster), sampling_(sampling) {}

  // As FindPreemption.
  std::optional<Preemption> Find(const ShapePlugins& plugins, PodId pod, std::uint64_t draw);

 private:
  static constexpr std::size_t kBlock = 64;

  struct Entry {
    std::optional<Harm> harm;  // If the node is a candidate.
    bool eviction_could_help = false;
  };
  struct Block {
    bool is_stale = true;
    std::size_t candidates = 0, best = 0;
  };
  struct Costs {
    ChangeLog::Position seen = ChangeLog::kUnread;
    std::vector<Entry> entries;  // In scan order.
    std::vector<Block> blocks;
    std::size_t potential = 0;
  };
  struct ShapeMemory {
    ChangeLog::Position asked_at = 0;
    int quick_returns = 0;
    std::unique_ptr<Costs> costs;
  };

  Costs* CostsFor(const ShapePlugins& plugins);
  void CatchUp(Costs& costs, const ShapePlugins& plugins);
  static const Block& Summarised(Costs& costs, std::size_t block);

  Cluster& cluster_;
  const Sampling& sampling_;
  IdVector<ShapeId, ShapeMemory> memories_;
  std::size_t shapes_indexed_ = 0;
};

}  // namespace fakefleet

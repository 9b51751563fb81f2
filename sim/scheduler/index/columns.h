#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sim/scheduler/framework.h"
#include "sim/scheduler/index/scan_kernel.h"

namespace fakefleet {

// The state of some nodes, a row each, in the narrow flat columns that the scan kernel reads. Only resources that a
// pod has needed get a column.
class Columns {
 public:
  // `node_of` gives a node that is now in a row's state, for when a column is added.
  Columns(const Cluster& cluster, std::function<NodeId(std::size_t)> node_of);

  void Resize(std::size_t rows);
  void Set(std::size_t row, NodeId node);
  // Each of these rows but the last takes the contents of the next.
  void Shift(std::span<const std::uint32_t> rows);

  struct Plan {
    ScanPlan scan;
    bool checks_room = true;  // False: a request was too finely divided, so rows that pass must be checked again.
    bool scores = true;       // False: the kernel cannot bound this profile's score, and gives 0.
  };
  // The most that a pod can score on a node whose mean use of cpu and memory is at least some percentage.
  struct Ceiling {
    double when_empty = 0, per_percent = 0;
    std::int32_t slack = 0;  // How far the kernel's bound can be above a score.
    [[nodiscard]] double Above(double percent) const { return when_empty - per_percent * percent; }
  };
  // There is one under LeastAllocated on cpu and memory alike, the default. Call it after PlanFor.
  [[nodiscard]] std::optional<Ceiling> CeilingFor(const ShapePlugins& plugins) const;
  // Valid until the next call of any method.
  const Plan& PlanFor(const ShapePlugins& plugins);

 private:
  // Free amounts are kept in units that divide every request, so that 32 bits compare exactly.
  struct RoomColumn {
    ResourceId resource;
    std::int64_t unit;
    std::vector<std::int32_t> free;
  };
  struct ScoreColumn {
    ResourceId resource;
    std::vector<float> percent_used, percent_per_unit;
  };

  void Set(RoomColumn& column, std::size_t row, NodeId node) const;
  void Set(ScoreColumn& column, std::size_t row, NodeId node) const;
  const RoomColumn& RoomFor(ResourceAmount need);
  ScanPlan::Term TermFor(const ScoredResource& term);
  [[nodiscard]] bool CanBound(const ShapePlugins& plugins);

  const Cluster& cluster_;
  std::function<NodeId(std::size_t)> node_of_;
  std::size_t rows_ = 0, capacity_ = 0;
  std::vector<RoomColumn> room_;
  std::vector<ScoreColumn> score_;
  Plan plan_;
  std::size_t kinds_seen_ = 0;
  Amount most_cpu_, most_memory_;  // Of any kind.
  bool non_zero_is_plain_ = true;  // On every row so far.
  IdVector<ResourceId, std::size_t> kinds_offering_;
};

}  // namespace fakefleet

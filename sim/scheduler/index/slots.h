#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/scheduler/framework.h"

namespace fakefleet {

// Names a size of pod, with its node rules if they count. Shapes that differ only in other things share one.
enum class SlotSizeId : std::uint32_t {};

// How many more pods of a size each node, and the whole cluster, has room for. It sees trial bookings too. Filters that
// look at neighbours are left out, so for a shape that has them this is an upper bound. A size's counts catch up with
// the cluster only when they are read.
class Slots {
 public:
  // The framework must outlive it.
  explicit Slots(Framework& framework) : framework_(framework), cluster_(framework.cluster()) {}

  SlotSizeId SizeOf(ShapeId shape);
  // Of a pod that asks for these amounts and may go to any node that is in service.
  SlotSizeId SizeOf(std::vector<ResourceAmount> amounts) { return Intern(std::move(amounts), nullptr); }

  std::int64_t Total(SlotSizeId size) { return Current(size).total; }
  // By NodeId. Valid until the cluster changes.
  std::span<const std::uint16_t> ByNode(SlotSizeId size) { return Current(size).by_node; }

 private:
  struct Counts {
    std::vector<ResourceAmount> amounts;
    NodeFactsTable* facts = nullptr;
    bool needs_service = false;
    ChangeLog::Position seen = ChangeLog::kUnread;
    std::int64_t total = 0;
    std::vector<std::uint16_t> by_node;
    std::vector<bool> has_any;  // Small enough to stay in the cache, and in a full cluster mostly all that is read.
    // The size that asks only for this one's device. A node with no slot of that has none of this, so where sizes
    // share a gate, only the gate reads the books of the full nodes.
    SlotSizeId gate = kNo<SlotSizeId>;
    std::uint32_t sizes_gated = 0;
  };

  SlotSizeId Intern(std::vector<ResourceAmount> amounts, const ShapePlugins* rules);
  const Counts& Current(SlotSizeId size) {
    Counts& counts = counts_[size];
    if (counts.seen != cluster_.changes().end()) CatchUp(counts);
    return counts;
  }
  SlotSizeId FindOrAdd(std::vector<ResourceAmount> amounts, const ShapePlugins* rules, bool needs_service);
  void CatchUp(Counts& counts);
  void Recount(Counts& counts, const Counts* gate) const;
  [[nodiscard]] std::uint16_t SlotsOn(NodeId node, const Counts& counts) const;

  Framework& framework_;
  const Cluster& cluster_;
  std::map<std::tuple<std::vector<ResourceAmount>, NodeRulesId, bool>, SlotSizeId> ids_;
  IdVector<ShapeId, std::optional<SlotSizeId>> of_shape_;
  IdVector<SlotSizeId, Counts> counts_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/scheduler/capacity.h"

namespace fakefleet {

// Names a size of pod, with its node rules if they count. Shapes that differ only in other things share one.
enum class SlotSizeId : std::uint32_t {};

// Answers "how many of these would fit", by the count of capacity.h: for each node and the whole cluster, as it stands
// or as it might. It sees trial bookings too. A size's counts catch up with the cluster only when they are read.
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
  // Whether every filter passes wherever those counts have a slot. If not, they are an upper bound.
  bool AreExact(ShapeId shape) {
    const ShapePlugins& plugins = framework_.For(shape);
    const auto listed = plugins.ListedNodes(kNo<PodId>);
    return !plugins.filters_by_neighbours() && !(listed && listed->by_name()) && !cluster_.has_nominees();
  }
  // As ByNode, but none where any filter refuses the pod now. Valid until the next call too.
  std::span<const std::uint16_t> Filtered(PodId pod);

  struct Capacity {
    std::int64_t slots = 0;  // For so many pods,
    std::int64_t nodes = 0;  // on so many nodes.
  };
  // What the nodes, as they now are, would hold if they were empty.
  Capacity WhenEmpty(ShapeId shape);

  // On one node, by amounts alone and at most `most`, if the pods for which `bool leaves(PodId)` holds were gone.
  template <typename Leaves>
  std::int64_t Without(ShapeId shape, NodeId node, Leaves leaves, std::int64_t most) {
    leaving_.clear();
    cluster_.ForEachPodOn(node, [&](PodId pod) {
      if (leaves(pod)) leaving_.push_back(&cluster_.ShapeOf(pod));
    });
    const auto free = [&](ResourceId resource) {
      Amount amount = cluster_.Free(node, resource);
      for (const Shape* other : leaving_) amount += other->Booked(resource);
      return amount;
    };
    return CountSlots(cluster_.shapes()[shape].required, free, most);
  }

 private:
  struct Counts {
    std::vector<ResourceAmount> amounts;
    const ShapePlugins* rules = nullptr;  // Those of any shape of this size.
    bool needs_service = false;
    ChangeLog::Position seen = ChangeLog::kUnread;
    std::int64_t total = 0;
    std::vector<std::uint16_t> by_node;
    std::vector<bool> has_any;  // Small enough to stay in the cache, and in a full cluster mostly all that is read.
    // The size that asks only for this one's device. A node with no slot of that has none of this, so where sizes
    // share a gate, only the gate reads the amounts of the full nodes.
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
  IdVector<SlotSizeId, std::optional<Capacity>> capacities_;
  NodeWatch watch_{cluster_.nodes(), [this](const NodeChange&) { capacities_ = {}; }};
  std::vector<std::uint16_t> filtered_;
  std::vector<const Shape*> leaving_;
};

}  // namespace fakefleet

#include "sim/scheduler/index/slots.h"

#include <algorithm>
#include <limits>

namespace fakefleet {

SlotSizeId Slots::Intern(std::vector<ResourceAmount> amounts, const ShapePlugins* rules) {
  const bool needs_device = amounts.size() > 1 && amounts.back().resource > ResourceId::kNonZeroMemoryId;
  const SlotSizeId gate =
      needs_device ? FindOrAdd({amounts.back()}, nullptr, /*needs_service=*/false) : kNo<SlotSizeId>;
  const SlotSizeId size = FindOrAdd(std::move(amounts), rules, /*needs_service=*/rules == nullptr);
  if (std::exchange(counts_[size].gate, gate) != gate) ++counts_[gate].sizes_gated;
  return size;
}

SlotSizeId Slots::FindOrAdd(std::vector<ResourceAmount> amounts, const ShapePlugins* rules, bool needs_service) {
  const auto [entry, is_new] =
      ids_.try_emplace({amounts, rules == nullptr ? kNo<NodeRulesId> : rules->shape().rules, needs_service});
  if (is_new) {
    // Devices come last in a shape, and are what a node most often lacks.
    std::ranges::reverse(amounts);
    entry->second = counts_.Add({.amounts = std::move(amounts),
                                 .facts = rules == nullptr ? nullptr : &rules->facts(),
                                 .needs_service = needs_service});
  }
  return entry->second;
}

SlotSizeId Slots::SizeOf(ShapeId shape) {
  std::optional<SlotSizeId>& known = of_shape_.Reach(shape);
  if (!known) known = Intern(cluster_.shapes()[shape].required, &framework_.For(shape));
  return *known;
}

std::uint16_t Slots::SlotsOn(NodeId node, const Counts& counts) const {
  std::int64_t slots = std::numeric_limits<std::uint16_t>::max();
  for (const auto [resource, amount] : counts.amounts) {
    const std::int64_t free = cluster_.Free(node, resource).value;
    if (free < amount.value) return 0;
    slots = std::min(slots, free / amount.value);
  }
  if (counts.needs_service && cluster_.nodes().KindOf(node).machine->is_out_of_service()) return 0;
  const bool is_allowed = counts.facts == nullptr || counts.facts->Of(node).verdict == Verdict::kFeasible;
  return is_allowed ? static_cast<std::uint16_t>(slots) : 0;
}

void Slots::CatchUp(Counts& counts) {
  const bool shares_gate = counts.gate != kNo<SlotSizeId> && counts_[counts.gate].sizes_gated > 1;
  if (shares_gate) Recount(counts_[counts.gate], nullptr);
  Recount(counts, shares_gate ? &counts_[counts.gate] : nullptr);
}

void Slots::Recount(Counts& counts, const Counts* gate) const {
  const std::size_t nodes = cluster_.nodes().size();
  if (counts.seen == ChangeLog::kUnread) {
    counts.by_node.resize(nodes);
    counts.has_any.resize(nodes);
  }
  cluster_.changes().CatchUp(counts.seen, nodes, [&](NodeId node) {
    const std::uint16_t slots = gate == nullptr || gate->has_any[Index(node)] ? SlotsOn(node, counts) : 0;
    if (slots == 0 && !counts.has_any[Index(node)]) return;
    counts.has_any[Index(node)] = slots > 0;
    counts.total += slots - std::exchange(counts.by_node[Index(node)], slots);
  });
}

}  // namespace fakefleet

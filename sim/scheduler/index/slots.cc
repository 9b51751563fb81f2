#include "sim/scheduler/index/slots.h"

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
  if (is_new)
    entry->second = counts_.Add({.amounts = std::move(amounts), .rules = rules, .needs_service = needs_service});
  return entry->second;
}

SlotSizeId Slots::SizeOf(ShapeId shape) {
  std::optional<SlotSizeId>& known = of_shape_.Reach(shape);
  if (!known) known = Intern(cluster_.shapes()[shape].required, &framework_.For(shape));
  return *known;
}

std::span<const std::uint16_t> Slots::Filtered(PodId pod) {
  const ShapePlugins& plugins = framework_.For(cluster_.pods()[pod].shape);
  const std::span<const std::uint16_t> all = ByNode(SizeOf(plugins.id()));
  if (AreExact(plugins.id())) return all;
  filtered_.assign(all.size(), 0);
  for (const NodeId node : cluster_.nodes().ids()) {
    if (all[Index(node)] == 0 || plugins.Filter(node, pod) != Verdict::kFeasible) continue;
    filtered_[Index(node)] = plugins.keeps_apart() ? 1 : all[Index(node)];
  }
  return filtered_;
}

Slots::Capacity Slots::WhenEmpty(ShapeId shape) {
  std::optional<Capacity>& capacity = capacities_.Reach(SizeOf(shape));
  if (capacity) return *capacity;
  capacity = Capacity{};
  const ShapePlugins& plugins = framework_.For(shape);
  for (const NodeId node : cluster_.nodes().ids()) {
    const std::int64_t slots = CountSlots(
        plugins, node, [&](ResourceId resource) { return cluster_.nodes().KindOf(node).Allocatable(resource); });
    capacity->slots += slots;
    if (slots > 0) ++capacity->nodes;
  }
  return *capacity;
}

std::uint16_t Slots::SlotsOn(NodeId node, const Counts& counts) const {
  constexpr std::int64_t kMost = std::numeric_limits<std::uint16_t>::max();
  const auto free = [&](ResourceId resource) { return cluster_.Free(node, resource); };
  if (counts.rules != nullptr) return static_cast<std::uint16_t>(CountSlots(*counts.rules, node, free, kMost));
  const auto slots = static_cast<std::uint16_t>(CountSlots(counts.amounts, free, kMost));
  return slots > 0 && counts.needs_service && cluster_.nodes().KindOf(node).machine->is_out_of_service() ? 0 : slots;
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

#include "sim/index/slots.h"

#include <algorithm>
#include <limits>

namespace fakefleet {

SlotSizeId Slots::Intern(std::vector<ResourceAmount> amounts, const ShapeJudge* rules) {
  const auto [entry, is_new] = ids_.try_emplace({amounts, rules == nullptr ? kNo<NodeRulesId> : rules->shape().rules});
  if (is_new) {
    // Devices come last in a shape, and are what a node most often lacks.
    std::ranges::reverse(amounts);
    entry->second = counts_.Add({.amounts = std::move(amounts), .facts = rules == nullptr ? nullptr : &rules->facts()});
  }
  return entry->second;
}

SlotSizeId Slots::SizeOf(ShapeId shape) {
  std::optional<SlotSizeId>& known = of_shape_.Reach(shape);
  if (!known) known = Intern(cluster_.shapes()[shape].required, &judge_.For(shape));
  return *known;
}

void Slots::CatchUp(Counts& counts) const {
  counts.by_node.resize(cluster_.nodes().size());
  cluster_.changes().CatchUp(counts.seen, counts.by_node.size(), [&](NodeId node) {
    std::int64_t slots = std::numeric_limits<std::uint16_t>::max();
    for (const auto [resource, amount] : counts.amounts) {
      const std::int64_t free = cluster_.Free(node, resource).value;
      slots = free < amount.value ? 0 : std::min(slots, free / amount.value);
      if (slots == 0) break;
    }
    if (slots > 0 && counts.facts != nullptr && counts.facts->Of(node).verdict != Verdict::kFeasible) slots = 0;
    counts.total += slots - std::exchange(counts.by_node[Index(node)], static_cast<std::uint16_t>(slots));
  });
}

}  // namespace fakefleet

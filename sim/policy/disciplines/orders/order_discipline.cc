#include "sim/policy/disciplines/orders/order_discipline.h"

#include <algorithm>

namespace fakefleet {

void OrderDiscipline::OnOpened(GangId id) {
  const std::int32_t priority = gangs()[id].priority;
  if (priority == priority_ || IsPinned(id)) return;
  priorities_differ_ |= priority_.has_value();
  priority_ = priority;
}

bool OrderDiscipline::IsPinned(GangId id) const {
  const auto is_pinned = [this](PodId member) {
    const Pod& pod = context().cluster.pods()[member];
    return pod.only_node != kNo<NodeId> || context().catalog[pod.series].named_node != kNo<NodeId>;
  };
  return std::ranges::any_of(gangs()[id].placed, is_pinned) || std::ranges::any_of(gangs()[id].waiting, is_pinned);
}

std::vector<std::string> OrderDiscipline::Warnings() {
  std::vector<std::string> warnings = GangDiscipline::Warnings();
  if (priorities_differ_) {
    warnings.emplace_back("the jobs differ in priority, which this discipline ignores; gang goes by priority");
  }
  return warnings;
}

}  // namespace fakefleet

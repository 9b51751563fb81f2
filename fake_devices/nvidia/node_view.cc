#include "fake_devices/nvidia/node_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "fake_devices/nvidia/mig_layout.h"
#include "fake_devices/nvidia/names.h"

namespace fakefleet {

std::int32_t NvidiaNodeView::CardsInMigMode() const {
  return static_cast<std::int32_t>(std::ranges::count_if(state.layout, &MigCard::enabled));
}

MigCounts NvidiaNodeView::Instances() const {
  MigCounts total;
  for (const MigCard& card : state.layout) {
    for (const auto& [profile, count] : card.instances) total[profile] += count;
  }
  return total;
}

std::optional<std::string> NvidiaNodeView::SingleStrategyError() const {
  if (strategy() != MigStrategy::kSingle || CardsInMigMode() == 0) return std::nullopt;
  constexpr std::string_view kFix = "give every GPU instances of one profile, or set migStrategy to mixed";
  const auto empty = std::ranges::find(state.layout, MigCard{.enabled = true});
  if (empty != state.layout.end()) {
    return fmt::format("invalid MIG configuration: device {} has no MIG devices configured; {}",
                       empty - state.layout.begin(), kFix);
  }
  if (Instances().size() > 1) return fmt::format("more than one MIG device type present on node; {}", kFix);
  if (CardsInMigMode() < gpus.count) {
    return fmt::format("all devices on the node must be configured with the same migEnabled value; {}", kFix);
  }
  return std::nullopt;
}

std::int64_t NvidiaNodeView::Replicas(std::string_view resource) const {
  if (config.sharing.way == GpuSharing::Way::kNone) return 1;
  for (const GpuSharing::Replicated& entry : config.sharing.resources) {
    if (entry.resource == resource || entry.resource == NvidiaKey(resource)) return entry.replicas;
  }
  return 1;
}

}  // namespace fakefleet

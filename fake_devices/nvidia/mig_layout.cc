#include "fake_devices/nvidia/mig_layout.h"

#include <algorithm>
#include <span>

namespace fakefleet {
namespace {

constexpr std::int32_t kMostMemorySlices = 8;

// Gives each of `rest` a start outside the memory slices `taken`, backtracking as mig-parted does by trying every
// order.
bool FindStarts(std::span<MigPlacement> rest, unsigned taken) {
  if (rest.empty()) return true;
  MigPlacement& next = rest.front();
  for (next.start = 0; next.start < kMostMemorySlices; ++next.start) {
    const unsigned slices = ((1U << next.profile->memory_slices) - 1) << next.start;
    const bool is_listed = (next.profile->starts & (1U << next.start)) != 0;
    if (is_listed && (slices & taken) == 0 && FindStarts(rest.subspan(1), taken | slices)) return true;
  }
  return false;
}

}  // namespace

std::optional<std::vector<MigPlacement>> PlaceInstances(const GpuModel& model, const MigCounts& counts) {
  std::vector<MigPlacement> placements;
  std::int32_t optical_flow_engines = 0;
  for (const auto& [name, count] : counts) {
    const MigProfile* profile = model.FindMigProfile(name);
    if (profile == nullptr || count < 0 || count > profile->most) return std::nullopt;
    placements.insert(placements.end(), count, {.profile = profile});
    optical_flow_engines += count * profile->engines.ofa;
  }
  if (optical_flow_engines > 1) return std::nullopt;  // A card has one, so two +me profiles exclude each other.
  std::ranges::stable_sort(placements, std::greater{}, [](const MigPlacement& p) { return p.profile->memory_slices; });
  if (!FindStarts(placements, 0)) return std::nullopt;
  return placements;
}

}  // namespace fakefleet

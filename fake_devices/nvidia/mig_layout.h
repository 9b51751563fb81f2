#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/hardware/gpu_catalogue.h"

namespace fakefleet {

using MigCounts = std::map<std::string, std::int32_t>;  // Instances of one card, by profile.

struct MigCard {
  bool enabled = false;
  MigCounts instances;  // They fit the card. Profiles are spelt as the driver does, and no count is zero.
  auto operator<=>(const MigCard&) const = default;
};

using MigLayout = std::vector<MigCard>;  // By GPU index.

struct MigPlacement {
  const MigProfile* profile = nullptr;
  std::int32_t start = 0;  // Its first memory slice.
};

// A start for each instance such that none overlap, if there is one and the model has all the profiles.
std::optional<std::vector<MigPlacement>> PlaceInstances(const GpuModel& model, const MigCounts& counts);

}  // namespace fakefleet

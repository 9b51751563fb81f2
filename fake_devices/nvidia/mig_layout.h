#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/hardware/gpu_catalogue.h"
#include "models/hardware/nvidia.h"
#include "models/hardware/nvidia_state.h"

namespace fakefleet {

struct MigPlacement {
  const MigProfile* profile = nullptr;
  std::int32_t start = 0;  // Its first memory slice.
};

// A start for each instance such that none overlap, if there is one and the model has all the profiles.
std::optional<std::vector<MigPlacement>> PlaceInstances(const GpuModel& model, const MigCounts& counts);

// What mig-manager generates under `name` on a node of this model. Empty for any other name, another model's too.
std::optional<std::vector<MigEntry>> StandardMigEntries(const GpuModel& model, std::string_view name);

struct MigOutcome {
  MigLayout layout;
  std::string error;  // mig-parted's message and what to do; empty on success.
};

// Does what `nvidia-mig-parted apply` does: first the modes, then the instances card by card, with nothing rolled back
// on failure. `busy` are the GPUs on which something runs.
MigOutcome ApplyMigEntries(const GpuModel& model, const std::vector<MigEntry>& entries, MigLayout layout,
                           const std::set<std::size_t>& busy);

}  // namespace fakefleet

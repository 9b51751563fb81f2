#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "models/core/time.h"
#include "models/hardware/nvidia.h"

namespace fakefleet {

// The MIG layout and the health of a node's cards, and how far mig-manager has come.
struct NvidiaState {
  auto operator<=>(const NvidiaState&) const = default;
};

// With `gpus.mig_config` in place.
NvidiaState InitialState(const NvidiaGpus& gpus);

// Requires 0 <= gpu < gpus.count.
NvidiaState AfterXid(const NvidiaGpus& gpus, NvidiaState state, std::int32_t gpu, std::int32_t code);

// The label nvidia.com/mig.config has been set. `busy` are the names of the devices that running pods hold.
// Requires that no change is under way.
NvidiaState StartMigChange(const NvidiaGpus& gpus, NvidiaState state, const MigConfig& config,
                           const std::set<std::string>& busy);
// How long until the next step of the change under way, if there is one.
std::optional<Duration> TimeToNextMigStep(const NvidiaState& state);
NvidiaState AfterMigStep(const NvidiaGpus& gpus, NvidiaState state);

}  // namespace fakefleet

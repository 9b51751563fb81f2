#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "models/core/time.h"
#include "models/hardware/nvidia.h"
#include "models/hardware/nvidia_state.h"

namespace fakefleet {

// With `gpus.mig_config` in place.
NvidiaState InitialState(const NvidiaGpus& gpus);

// Requires 0 <= gpu < gpus.count.
NvidiaState AfterXid(const NvidiaGpus& gpus, NvidiaState state, std::int32_t gpu, std::int32_t code);
// The plugin forgets XIDs when it restarts, as it does when the label nvidia.com/device-plugin.config changes. The
// cards are taken to have been reset by then.
NvidiaState AfterPluginRestart(NvidiaState state);

// The label nvidia.com/mig.config has been set. `busy` are the names of the devices that running pods hold.
// Requires that no change is under way.
NvidiaState StartMigChange(const NvidiaGpus& gpus, NvidiaState state, const MigConfig& config,
                           const std::set<std::string>& busy);
// How long until the next step of the change under way, if there is one.
std::optional<Duration> TimeToNextMigStep(const NvidiaState& state);
NvidiaState AfterMigStep(NvidiaState state);

// Whether the device plugin, with the health checks that `gpus` sets, marks a device unhealthy on this XID.
bool IsCriticalXid(const NvidiaGpus& gpus, std::int32_t code);

// Whether this XID stops all work on the card.
bool IsFatalXid(const NvidiaGpus& gpus, std::int32_t code);

}  // namespace fakefleet

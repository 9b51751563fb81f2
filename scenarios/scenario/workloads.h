#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"
#include "scenarios/sized/gpu_mix.h"

namespace fakefleet {

// A Scenario's `workloads`, without those of no copies, and then the traces among the inputs.
std::vector<Workload> ReadWorkloads(const Field& workloads, const WorkloadSurroundings& surroundings);

// Reports each entry of `workloads` that would make a copy with the name of a manifest's job. `all` has both sorts.
void CheckCopyNames(const Field& workloads, std::span<const Workload> all);

// When a workload's jobs come and how long they last. Each gives nothing if the field is absent or wrong.
std::optional<Arrival> ReadArrival(const Field& arrival);
std::optional<DurationModel> ReadDurationModel(const Field& duration);

}  // namespace fakefleet

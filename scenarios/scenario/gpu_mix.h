#pragma once

#include <vector>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"
#include "scenarios/scenario/workloads.h"

namespace fakefleet {

// A workload's `gpus`: one size, or sizes and their weights. Gives a job for each size that has any weight.
std::vector<JobVariant> ReadGpuMix(const Field& gpus, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings);

// The most nvidia.com/gpu that any node offers at the start. The pools must have been read without a mistake.
std::int64_t LargestNode(const WorkloadSurroundings& surroundings);

}  // namespace fakefleet

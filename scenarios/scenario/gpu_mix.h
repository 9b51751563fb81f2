#pragma once

#include <vector>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"
#include "scenarios/scenario/workloads.h"

namespace fakefleet {

// A workload's `gpus`: one size, or sizes and their weights. Gives a job for each size that has any weight.
std::vector<JobVariant> ReadGpuMix(const Field& gpus, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings);

}  // namespace fakefleet

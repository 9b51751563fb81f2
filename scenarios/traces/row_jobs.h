#pragma once

#include <cstdint>
#include <memory>

#include "models/scenario/job_template.h"
#include "scenarios/scenario/workloads.h"
#include "scenarios/traces/trace_table.h"

namespace fakefleet {

inline constexpr std::string_view kGpuModelLabel = "nvidia.com/gpu.product";

// The job that rows of one kind stand for, on nodes of at most `gpus_per_node`. What the workload states wins over the
// row. Its pods are complete after KubeObjects::Finish.
std::shared_ptr<const JobTemplate> JobOfRows(const TraceTable::Kind& kind, std::int64_t gpus_per_node,
                                             const TemplateOverrides& overrides,
                                             const WorkloadSurroundings& surroundings);

}  // namespace fakefleet

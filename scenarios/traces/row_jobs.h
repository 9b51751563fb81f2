#pragma once

#include <memory>

#include "models/scenario/job_template.h"
#include "scenarios/sized/gpu_mix.h"
#include "scenarios/traces/cards.h"
#include "scenarios/traces/trace_table.h"

namespace fakefleet {

// The job that rows of one kind stand for. What the workload states wins over the row. Its pods are complete after
// KubeObjects::Finish.
std::shared_ptr<const JobTemplate> JobOfRows(const TraceTable::Kind& kind, ClusterCards& cluster,
                                             const TemplateOverrides& overrides,
                                             const WorkloadSurroundings& surroundings);

}  // namespace fakefleet

#pragma once

#include <array>
#include <string>
#include <string_view>

#include "models/results/run_result.h"

// What summaries say about the GPU resources of a mixed cluster.
namespace fakefleet {

// Those of a resource in a run of a mixed cluster, in the order in which they are shown.
inline constexpr auto kResourceMetrics = std::to_array<Metric>(
    {Metric::kGpus, Metric::kGpuAllocation, Metric::kGpuAllocationFinal, Metric::kOfferedLoad, Metric::kSustainedLoad,
     Metric::kGpuHoursTotal, Metric::kGpuHoursUseful, Metric::kGpuHoursSlowdown, Metric::kGpuHoursLost,
     Metric::kGpuHoursHeld, Metric::kGpuHoursDown, Metric::kGpuHoursPolicy, Metric::kGpuHoursStranded,
     Metric::kGpuHoursFragmented, Metric::kGpuHoursNoDemand});

// All are null if the run has no such resource.
Metrics MetricsOfResource(const RunResult& result, std::string_view resource);

// The resource of a mixed cluster that has the run's value of that load. Empty if the cluster is not mixed.
std::string MostLoaded(const RunResult& result, Metric load);

// "32 GPUs", "1.14 GPUs", "no GPUs"
std::string GpusInWords(double cards);

// "32 GPUs, 50% in use, load 50%; 49% useful, 51% no demand"
std::string ResourceInWords(const Metrics& metrics);

}  // namespace fakefleet

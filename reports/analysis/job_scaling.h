#pragma once

#include <string_view>

#include "reports/analysis/scaling.h"

// A sweep over the size of one workload's jobs. It asks how much sooner they end, and not how long they wait.
namespace fakefleet {

// What such a sweep's points have among their values, beside kStepLossNames. Only the first is there for a size at
// which no job ran. Speedup and efficiency are against the curve's smallest size that did.
inline constexpr std::string_view kJobGpus = "job_gpus", kJobNodes = "job_nodes", kJobRacks = "job_racks",
                                  kJobWait = "job_start_delay_s", kJobTime = "job_time_s",
                                  kJobThroughput = "job_throughput", kJobSpeedup = "speedup",
                                  kJobEfficiency = "scaling_efficiency", kJobRestartLoss = "lost_to_restarts";

// If the axis changes the size of jobs whose steps the runs describe: sets `scaled_workload`, adds those values, and
// takes away the curves' bends, which are about waits.
void MeasureScaledJobs(const StoreReader& store, Scaling& scaling);

// Requires a `scaled_workload`.
page::Page JobScalingPage(const Scaling& scaling);

}  // namespace fakefleet

#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace fakefleet {

// A mean or a time of which there is no instance, such as the completion time when no job completed, is 0.
using Metrics = std::map<std::string, double, std::less<>>;

// Every metric that a run can report. docs/database.md defines them.
inline constexpr auto kMetricNames = std::to_array<std::string_view>({
    "nodes",
    "gpus",
    "simulated_s",
    "pods_pending",
    "pods_running",
    "pods_succeeded",
    "pods_failed",
    "jobs",
    "jobs_completed",
    "jobs_never_started",
    "makespan_s",
    "last_bind_s",
    "wait_mean_s",
    "wait_p50_s",
    "wait_p95_s",
    "wait_p99_s",
    "jct_mean_s",
    "gpu_allocation",
    "gpu_allocation_final",
    "preemptions",
    "offered_load",
    "gpu_hours_total",
    "gpu_hours_useful",
    "gpu_hours_slowdown",
    "gpu_hours_lost",
    "gpu_hours_held",
    "gpu_hours_down",
    "gpu_hours_policy",
    "gpu_hours_stranded",
    "gpu_hours_fragmented",
    "gpu_hours_no_demand",
    "jobs_failed",
    "throughput",
});

}  // namespace fakefleet

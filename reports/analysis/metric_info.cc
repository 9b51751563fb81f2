#include "reports/analysis/metric_info.h"

#include <algorithm>
#include <array>

namespace fakefleet {
namespace {

using enum page::Unit;

struct Entry {
  std::string_view name;
  MetricInfo info;
};

constexpr Entry Neutral(std::string_view name, std::string_view label, page::Unit unit) {
  return {.name = name, .info = {.label = label, .unit = unit, .is_neutral = true}};
}
constexpr Entry Cost(std::string_view name, std::string_view label, page::Unit unit) {
  return {.name = name, .info = {.label = label, .unit = unit, .lower_is_better = true}};
}
constexpr Entry Gain(std::string_view name, std::string_view label, page::Unit unit) {
  return {.name = name, .info = {.label = label, .unit = unit}};
}

constexpr std::array kEntries{
    Neutral("nodes", "Nodes", kCount),
    Neutral("gpus", "GPUs", kCount),
    Neutral("simulated_s", "Simulated time", kSeconds),
    Cost("pods_pending", "Pods Pending", kCount),
    Neutral("pods_running", "Pods Running", kCount),
    Gain("pods_succeeded", "Pods Succeeded", kCount),
    Cost("pods_failed", "Pods Failed", kCount),
    Neutral("jobs", "Jobs", kCount),
    Gain("jobs_completed", "Jobs completed", kCount),
    Cost("jobs_failed", "Jobs failed", kCount),
    Cost("jobs_never_started", "Jobs never started", kCount),
    Cost("makespan_s", "Last finish", kSeconds),
    Cost("last_bind_s", "Last pod placed", kSeconds),
    Cost("wait_mean_s", "Mean wait", kSeconds),
    Cost("wait_p50_s", "Median wait", kSeconds),
    Cost("wait_p95_s", "p95 wait", kSeconds),
    Cost("wait_p99_s", "p99 wait", kSeconds),
    Cost("jct_mean_s", "Mean completion time", kSeconds),
    Gain("gpu_allocation", "GPU allocation", kShare),
    Gain("gpu_allocation_final", "Final GPU allocation", kShare),
    Cost("preemptions", "Preemptions", kCount),
    Neutral("offered_load", "Offered load", kShare),
    Gain("throughput", "Throughput in samples", kPerSecond),
    Neutral("gpu_hours_total", "Total GPU-hours", kGpuHours),
    Gain("gpu_hours_useful", "Useful GPU-hours", kGpuHours),
    Cost("gpu_hours_slowdown", "GPU-hours of slowdown", kGpuHours),
    Cost("gpu_hours_lost", "Lost GPU-hours", kGpuHours),
    Cost("gpu_hours_held", "Held GPU-hours", kGpuHours),
    Cost("gpu_hours_down", "GPU-hours down", kGpuHours),
    Cost("gpu_hours_policy", "GPU-hours idle by policy", kGpuHours),
    Cost("gpu_hours_stranded", "Stranded GPU-hours", kGpuHours),
    Cost("gpu_hours_fragmented", "Fragmented GPU-hours", kGpuHours),
    Neutral("gpu_hours_no_demand", "GPU-hours without demand", kGpuHours),
};

}  // namespace

MetricInfo InfoOf(std::string_view name) {
  const auto* const found = std::ranges::find(kEntries, name, &Entry::name);
  return found == kEntries.end() ? MetricInfo{.label = name, .is_neutral = true} : found->info;
}

double MetricOr0(const Metrics& metrics, std::string_view name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? 0 : found->second;
}

}  // namespace fakefleet

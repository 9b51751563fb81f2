#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace fakefleet {

// It decides how a number is shown and how an axis is ticked. A share runs from 0 to 1.
enum class FigureUnit : std::uint8_t { kCount, kSeconds, kShare, kGpus, kGpuHours, kPerSecond, kFactor };

// Every metric that a run reports. docs/database.md defines them. This is the order of a CSV's columns, so a new one
// goes last, here and in kMetrics.
enum class Metric : std::uint8_t {
  kNodes,
  kGpus,
  kSimulated,
  kPodsPending,
  kPodsRunning,
  kPodsSucceeded,
  kPodsFailed,
  kJobs,
  kJobsCompleted,
  kJobsNeverStarted,
  kMakespan,
  kLastBind,
  kWaitMean,
  kWaitP50,
  kWaitP95,
  kWaitP99,
  kJctMean,
  kGpuAllocation,
  kGpuAllocationFinal,
  kPreemptions,
  kOfferedLoad,
  kGpuHoursTotal,
  kGpuHoursUseful,
  kGpuHoursSlowdown,
  kGpuHoursLost,
  kGpuHoursHeld,
  kGpuHoursDown,
  kGpuHoursPolicy,
  kGpuHoursStranded,
  kGpuHoursFragmented,
  kGpuHoursNoDemand,
  kJobsFailed,
  kThroughput,
  kWaitGpuWeighted,
  kSustainedLoad,
  kSchedulingAttempts,
  kApiRequests,
  kSchedulerBusy,
};

// Neither way is better for a metric that describes the input.
enum class Better : std::uint8_t { kNeither, kLower, kHigher };

struct MetricInfo {
  Metric metric{};
  std::string_view name, label;
  FigureUnit unit{};
  Better better{};
};

inline constexpr auto kMetrics = [] {
  using enum Metric;
  using enum Better;
  using Unit = FigureUnit;
  return std::to_array<MetricInfo>({
      {kNodes, "nodes", "Nodes", Unit::kCount, kNeither},
      {kGpus, "gpus", "GPUs", Unit::kCount, kNeither},
      {kSimulated, "simulated_s", "Simulated time", Unit::kSeconds, kNeither},
      {kPodsPending, "pods_pending", "Pods Pending", Unit::kCount, kLower},
      {kPodsRunning, "pods_running", "Pods Running", Unit::kCount, kNeither},
      {kPodsSucceeded, "pods_succeeded", "Pods Succeeded", Unit::kCount, kHigher},
      {kPodsFailed, "pods_failed", "Pods Failed", Unit::kCount, kLower},
      {kJobs, "jobs", "Jobs", Unit::kCount, kNeither},
      {kJobsCompleted, "jobs_completed", "Jobs completed", Unit::kCount, kHigher},
      {kJobsNeverStarted, "jobs_never_started", "Jobs never started", Unit::kCount, kLower},
      {kMakespan, "makespan_s", "Last finish", Unit::kSeconds, kLower},
      {kLastBind, "last_bind_s", "Last pod placed", Unit::kSeconds, kLower},
      {kWaitMean, "wait_mean_s", "Mean wait", Unit::kSeconds, kLower},
      {kWaitP50, "wait_p50_s", "Median wait", Unit::kSeconds, kLower},
      {kWaitP95, "wait_p95_s", "p95 wait", Unit::kSeconds, kLower},
      {kWaitP99, "wait_p99_s", "p99 wait", Unit::kSeconds, kLower},
      {kJctMean, "jct_mean_s", "Mean completion time", Unit::kSeconds, kLower},
      {kGpuAllocation, "gpu_allocation", "GPU allocation", Unit::kShare, kHigher},
      {kGpuAllocationFinal, "gpu_allocation_final", "Final GPU allocation", Unit::kShare, kHigher},
      {kPreemptions, "preemptions", "Preemptions", Unit::kCount, kLower},
      {kOfferedLoad, "offered_load", "Offered load", Unit::kShare, kNeither},
      {kGpuHoursTotal, "gpu_hours_total", "Total GPU-hours", Unit::kGpuHours, kNeither},
      {kGpuHoursUseful, "gpu_hours_useful", "Useful GPU-hours", Unit::kGpuHours, kHigher},
      {kGpuHoursSlowdown, "gpu_hours_slowdown", "GPU-hours of slowdown", Unit::kGpuHours, kLower},
      {kGpuHoursLost, "gpu_hours_lost", "Lost GPU-hours", Unit::kGpuHours, kLower},
      {kGpuHoursHeld, "gpu_hours_held", "Held GPU-hours", Unit::kGpuHours, kLower},
      {kGpuHoursDown, "gpu_hours_down", "GPU-hours down", Unit::kGpuHours, kLower},
      {kGpuHoursPolicy, "gpu_hours_policy", "GPU-hours idle by policy", Unit::kGpuHours, kLower},
      {kGpuHoursStranded, "gpu_hours_stranded", "Stranded GPU-hours", Unit::kGpuHours, kLower},
      {kGpuHoursFragmented, "gpu_hours_fragmented", "Fragmented GPU-hours", Unit::kGpuHours, kLower},
      {kGpuHoursNoDemand, "gpu_hours_no_demand", "GPU-hours without demand", Unit::kGpuHours, kNeither},
      {kJobsFailed, "jobs_failed", "Jobs failed", Unit::kCount, kLower},
      {kThroughput, "throughput", "Throughput in samples", Unit::kPerSecond, kHigher},
      {kWaitGpuWeighted, "wait_gpu_weighted_s", "GPU-weighted wait", Unit::kSeconds, kLower},
      {kSustainedLoad, "sustained_load", "Sustained load", Unit::kShare, kNeither},
      {kSchedulingAttempts, "scheduling_attempts", "Scheduling attempts", Unit::kCount, kNeither},
      {kApiRequests, "api_requests", "API requests", Unit::kCount, kNeither},
      {kSchedulerBusy, "scheduler_busy", "Scheduler busy", Unit::kShare, kNeither},
  });
}();

constexpr const MetricInfo& InfoOf(Metric metric) { return kMetrics.at(static_cast<std::size_t>(metric)); }
constexpr std::string_view Name(Metric metric) { return InfoOf(metric).name; }
constexpr bool IsWait(Metric metric) { return Name(metric).starts_with("wait_"); }
std::optional<Metric> MetricNamed(std::string_view name);
std::vector<std::string_view> MetricNames();

// How a null reads in text.
inline constexpr std::string_view kNotMeasured = "not measured";

// A value for each metric. It is null if there was nothing to measure, such as a completion time when no job completed.
class Metrics {
 public:
  Metrics() = default;
  Metrics(std::initializer_list<std::pair<Metric, double>> values);

  std::optional<double>& operator[](Metric metric) { return values_.at(static_cast<std::size_t>(metric)); }
  const std::optional<double>& operator[](Metric metric) const { return values_.at(static_cast<std::size_t>(metric)); }

  // A count, GPU-hours or the run's length, to which nothing adds up as 0. To ask it of a mean, a percentile, a share
  // or an instant is a bug, since 0 would pass for a result.
  [[nodiscard]] double Total(Metric metric) const;

  friend bool operator==(const Metrics&, const Metrics&) = default;

 private:
  std::array<std::optional<double>, kMetrics.size()> values_;
};

// Null if `bottom` is 0, as for the mean of nothing.
constexpr std::optional<double> Ratio(double top, double bottom) {
  return bottom == 0 ? std::nullopt : std::optional(top / bottom);
}

// Whether arrivals at so many distinct instants were still going on when the run ended. Two are too few to tell.
constexpr bool ArrivalsGoOn(double first_s, double last_s, std::size_t instants, double end_s) {
  constexpr double kNearTheEnd = 0.9;
  return instants > 2 && last_s + (2 * (last_s - first_s) / static_cast<double>(instants - 1)) >= kNearTheEnd * end_s;
}

// Whether jobs keep asking for more than the cluster has, so that waits grow with the length of the run.
inline bool IsOverloaded(const Metrics& metrics) {
  constexpr double kRounding = 1e-6;
  return metrics[Metric::kSustainedLoad] > 1 + kRounding;
}

}  // namespace fakefleet

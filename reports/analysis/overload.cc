#include "reports/analysis/overload.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/results/metrics.h"

namespace fakefleet {
namespace {

using Job = JobOutcomes::Job;

std::vector<double> ArrivalInstants(const JobOutcomes& outcomes) {
  std::vector<double> instants;
  instants.reserve(outcomes.jobs.size());
  for (const Job& job : outcomes.jobs) instants.push_back(job.submitted_s);
  std::sort(instants.begin(), instants.end());
  instants.erase(std::unique(instants.begin(), instants.end()), instants.end());
  return instants;
}

// Whether the queue was longer in each quarter of the arrivals than in the one before, and by more than chance gives.
bool QueueGrows(const JobOutcomes& outcomes, double start, double end) {
  constexpr double kLeastJobs = 3;
  constexpr double kLeastShare = 0.03;
  constexpr double kLeastGrowth = 1.75;  // Steady growth from nothing gives 7/3.
  std::array<double, 4> lengths{};
  const double quarter = (end - start) / 4;
  for (const Job& job : outcomes.jobs) {
    double from = start;
    for (double& length : lengths) {
      const double overlap = std::min(job.submitted_s + job.wait_s, from + quarter) - std::max(job.submitted_s, from);
      length += std::max(overlap, 0.0) / quarter;
      from += quarter;
    }
  }
  return std::ranges::is_sorted(lengths) && lengths[3] >= kLeastGrowth * lengths[1] &&
         lengths[3] - lengths[1] >= std::max(kLeastJobs, kLeastShare * static_cast<double>(outcomes.jobs.size()));
}

}  // namespace

Pressure JudgePressure(const Metrics& metrics, const JobOutcomes& outcomes) {
  const std::vector<double> instants = ArrivalInstants(outcomes);
  if (instants.empty()) return {};
  const double end = metrics.Total(Metric::kSimulated);
  const bool leaves_jobs =
      std::ranges::any_of(outcomes.jobs, [](const Job& job) { return !job.completed && !job.failed; });
  Pressure pressure{.is_cut_short =
                        leaves_jobs && ArrivalsGoOn(instants.front(), instants.back(), instants.size(), end)};
  const std::optional<double> load = metrics[Metric::kSustainedLoad];
  if (IsOverloaded(metrics)) {
    pressure.overload = fmt::format("jobs keep arriving at a load of {:.2f}", *load);
  } else if ((load || pressure.is_cut_short) && QueueGrows(outcomes, instants.front(), instants.back())) {
    pressure.overload = "the queue is still growing when the last job arrives";
  }
  return pressure;
}

}  // namespace fakefleet

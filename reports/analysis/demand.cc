#include "reports/analysis/demand.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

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
// It is that of the jobs which ask for one resource, if one is given.
bool QueueGrows(const JobOutcomes& outcomes, std::optional<std::string_view> resource, double start, double end) {
  constexpr double kLeastJobs = 3;
  constexpr double kLeastShare = 0.03;
  constexpr double kLeastGrowth = 1.75;  // Steady growth from nothing gives 7/3.
  std::array<double, 4> lengths{};
  const double quarter = (end - start) / 4;
  double jobs = 0;
  for (const Job& job : outcomes.jobs) {
    if (resource && outcomes.kinds[job.kind].resource != *resource) continue;
    ++jobs;
    double from = start;
    for (double& length : lengths) {
      const double overlap = std::min(job.submitted_s + job.wait_s, from + quarter) - std::max(job.submitted_s, from);
      length += std::max(overlap, 0.0) / quarter;
      from += quarter;
    }
  }
  return std::ranges::is_sorted(lengths) && lengths[3] >= kLeastGrowth * lengths[1] &&
         lengths[3] - lengths[1] >= std::max(kLeastJobs, kLeastShare * jobs);
}

// Empty if none grows. In a mixed cluster, a resource with few jobs would not show among them all.
std::string GrowingQueue(const JobOutcomes& outcomes, double start, double end) {
  std::set<std::string_view> resources;
  for (const JobKind& kind : outcomes.kinds) {
    if (!kind.resource.empty()) resources.insert(kind.resource);
  }
  for (const std::string_view resource : resources) {
    if (resources.size() > 1 && QueueGrows(outcomes, resource, start, end))
      return fmt::format("the queue for {}", resource);
  }
  return QueueGrows(outcomes, std::nullopt, start, end) ? "the queue" : "";
}

bool MetRandomFault(const StoreReader& store, const StoredRun& run) {
  bool found = false;
  store.ForEach<EventRecord>(run.id, [&](const EventRecord& event) { found |= event.reason == "GpuFailed"; });
  return found;
}

std::vector<std::pair<double, double>> Submissions(const StoreReader& store, const StoredRun& run) {
  const JobOutcomes outcomes = ReadJobOutcomes(store, run);
  std::vector<std::pair<double, double>> submissions;
  submissions.reserve(outcomes.jobs.size());
  for (const JobOutcomes::Job& job : outcomes.jobs) {
    submissions.emplace_back(job.submitted_s, outcomes.kinds[job.kind].gpus);
  }
  std::ranges::sort(submissions);
  return submissions;
}

// The load is taken over the time of arrivals, or else over the whole run, whose length a tie-break can change.
bool AskSameGpuTime(const Metrics& first, const Metrics& second, bool has_arrivals) {
  const std::optional<double> first_load = first[Metric::kOfferedLoad], second_load = second[Metric::kOfferedLoad];
  if (!first_load || !second_load) return first_load == second_load;
  return (has_arrivals && AreNear(*first_load, *second_load)) ||
         AreNear(*first_load * first.Total(Metric::kSimulated), *second_load * second.Total(Metric::kSimulated));
}

}  // namespace

RunDemand DemandOf(const Metrics& metrics, const JobOutcomes& outcomes) {
  const std::vector<double> instants = ArrivalInstants(outcomes);
  if (instants.empty()) return {};
  const double end = metrics.Total(Metric::kSimulated);
  const bool leaves_jobs =
      std::ranges::any_of(outcomes.jobs, [](const Job& job) { return !job.completed && !job.failed; });
  RunDemand demand{.is_cut_short =
                       leaves_jobs && ArrivalsGoOn(instants.front(), instants.back(), instants.size(), end)};
  const std::optional<double> load = metrics[Metric::kSustainedLoad];
  if (IsOverloaded(metrics)) {
    demand.overload = fmt::format("jobs keep arriving at a load of {:.2f}", *load);
  } else if (load || demand.is_cut_short) {
    const std::string queue = GrowingQueue(outcomes, instants.front(), instants.back());
    if (!queue.empty()) demand.overload = queue + " is still growing when the last job arrives";
  }
  return demand;
}

double LatestFairArrival(const StoredRun& run, const RunDemand& demand) {
  constexpr double kEarlyPart = 0.75;
  const double start = Seconds(run.info.warmup), end = run.result.metrics.Total(Metric::kSimulated);
  return demand.is_cut_short ? start + (kEarlyPart * (end - start)) : end;
}

// Any policy leaves a few long jobs unfinished at the end, so that takes more to count than unstarted jobs do.
bool IsStarvation(const MeanEstimate& excess, bool is_unfinished) {
  constexpr double kLarge = 0.01;
  const bool is_large = excess.mean > kLarge, is_clear = IsClearlyAboveZero(excess);
  return is_unfinished ? is_large && is_clear : is_large || is_clear;
}

bool HaveSameJobsAndFaults(const StoreReader& store, std::span<const StoredRun* const> runs) {
  const StoredRun& first = *runs.front();
  const auto submissions = Submissions(store, first);
  const bool has_arrivals = !submissions.empty() && submissions.back().first > 0;
  return std::ranges::all_of(runs, [&](const StoredRun* run) {
    return AskSameGpuTime(first.result.metrics, run->result.metrics, has_arrivals) &&
           (run == &first || Submissions(store, *run) == submissions) && !MetRandomFault(store, *run);
  });
}

}  // namespace fakefleet

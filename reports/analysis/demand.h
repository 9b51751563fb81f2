#pragma once

#include <span>
#include <string>
#include <string_view>

#include "reports/analysis/job_groups.h"
#include "reports/analysis/statistics.h"

// What the jobs of runs say about the demand: whether it outgrows the cluster, and whether seeds change it.
namespace fakefleet {

struct RunDemand {
  bool is_cut_short = false;  // Jobs were still arriving when the run ended.
  std::string overload;       // Why waits would go on growing in a longer run. Empty if they would not.
};

RunDemand DemandOf(const Metrics& metrics, const JobOutcomes& outcomes);

// Where arrivals go on to the end, jobs that came after this time have had no fair chance to start or finish.
double LatestFairArrival(const StoredRun& run, const RunDemand& demand);

// Whether one arm's excess over another in its share of unstarted jobs, or of unfinished ones, is enough to count.
bool IsStarvation(const MeanEstimate& excess, bool is_unfinished);

// Whether runs of one scenario under different seeds got jobs of the same sizes at the same times, asking for the same
// GPU time, and met no random fault. Then the seed changed only tie-breaks. Requires at least one run.
bool HaveSameJobsAndFaults(const StoreReader& store, std::span<const StoredRun* const> runs);

// The finding for that.
inline constexpr std::string_view kOnlyTieBreaks =
    "Every seed has the same jobs and faults, and changes only tie-breaks, so this says nothing about other weeks.";

}  // namespace fakefleet

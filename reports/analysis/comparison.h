#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/gate.h"
#include "reports/analysis/statistics.h"
#include "reports/store/reader.h"

// Policies or variants, compared seed by seed. Each is called an arm. docs/compare.md gives the rules.
namespace fakefleet {

// The metrics of one arm, or of a group of its jobs.
struct SeedMetrics {
  std::vector<Metrics> seeds;
  std::size_t looks = 1;  // How many rounds of seeds the sweep may run. Intervals allow for a look after each.
};

enum class MetricVerdict : std::uint8_t {
  kSame,  // In every seed.
  kBetter,
  kWorse,
  kNoise,       // The interval holds zero.
  kUnmeasured,  // One side has nothing to measure, such as a completion time when no job completed.
  kWaste,       // The allocation differs, but mostly in GPUs that do no useful work.
};

struct Difference {
  MeanEstimate estimate;
  MetricVerdict verdict = MetricVerdict::kSame;  // With one seed, it goes by the sign alone.
};

// Both go by the seeds that measured it.
MeanEstimate EstimateOf(const SeedMetrics& arm, Metric metric);
std::optional<double> MeanOf(const SeedMetrics& arm, Metric metric);

// `arm` less `other`.
Difference DifferenceOf(const SeedMetrics& arm, const SeedMetrics& other, Metric metric);

// The least difference that is worth a finding, or more seeds.
double LeastThatMatters(const SeedMetrics& arm, const SeedMetrics& other, Metric metric);

inline constexpr auto kComparedMetrics =
    std::to_array<Metric>({Metric::kWaitMean, Metric::kWaitP95, Metric::kWaitP99, Metric::kJctMean,
                           Metric::kJobsCompleted, Metric::kJobsNeverStarted, Metric::kGpuHoursUseful,
                           Metric::kGpuHoursLost, Metric::kGpuAllocation, Metric::kPreemptions, Metric::kThroughput});
inline constexpr auto kGroupMetrics =
    std::to_array<Metric>({Metric::kWaitMean, Metric::kWaitP95, Metric::kJctMean, Metric::kJobsNeverStarted});

// Work that an arm leaves undone and another does, as shares of all.
struct Starving {
  std::size_t beside = 0;
  bool is_unfinished = false;  // Or else not even started.
  bool is_in_gpus = false;     // Or else in jobs.
  double share = 0, other_share = 0;
  bool is_clear = false;  // Beyond noise.
};

struct Arm {
  std::string name;
  std::vector<const StoredRun*> runs;  // By seed.
  SeedMetrics metrics;
  std::optional<Starving> starving;  // Then it cannot win.
  bool trails_leader = false;        // It leaves more undone than the leader does, beyond noise.
  bool is_overloaded = false;        // In most seeds.
};

// One GPU resource of a mixed cluster.
struct ComparedResource {
  std::string name;
  std::vector<SeedMetrics> arms;  // Without metrics where a run has no such resource.
};

struct ComparedGroup {
  std::string_view by;
  std::string name;
  std::vector<SeedMetrics> arms;  // Without metrics for a seed in which the group has no job.
};

// The jobs, split as GroupJobs does.
struct Grouping {
  std::string_view by;
  std::vector<ComparedGroup> groups;
};

// What the command asked, which is stored with its runs.
struct ComparisonQuestion {
  std::vector<std::string> arms;
  std::string by;                     // May be empty.
  std::vector<std::uint64_t> rounds;  // The seeds after each round, if their number was not given.
  std::vector<Tolerance> tolerances;  // Of --fail-if-worse.
};

// For SweepPlace::question. What cannot be read comes back empty.
std::string QuestionJson(const ComparisonQuestion& question);
ComparisonQuestion ReadComparisonQuestion(const std::string& json);

struct Comparison {
  ComparisonQuestion question;
  std::vector<std::uint64_t> seeds;  // Those that every arm has. If there are none, there are no arms either.
  std::vector<Arm> arms;             // The first is the baseline.
  std::vector<std::string> missing_arms;
  bool has_unpaired_runs = false;
  bool seeds_only_break_ties = false;

  // The leader on the deciding metric among the arms that starve no jobs, and those that it does not clearly beat.
  std::optional<std::size_t> leader;
  Metric deciding_metric = Metric::kWaitMean;
  std::vector<std::size_t> level_with_leader;
  bool excuses_late_jobs = false;  // Arrivals go on to the end of some run, so its latest do not count as starved.

  std::vector<ComparedResource> resources;  // None unless some run is of a mixed cluster.
  std::vector<Grouping> groupings;          // Every kind, and first the one that was asked for.
  std::vector<GateCheck> gate;              // Each tolerance under each arm but the baseline, if it is complete.

  [[nodiscard]] bool is_complete() const { return arms.size() > 1 && missing_arms.empty() && !has_unpaired_runs; }
  // Without all its runs, a gate stays shut.
  [[nodiscard]] bool passes_gate() const {
    return question.tolerances.empty() || (is_complete() && std::ranges::all_of(gate, &GateCheck::passes));
  }
  [[nodiscard]] bool has_winner() const { return leader && level_with_leader.empty(); }
};

// The result points into `runs`, which are those of one sweep.
Comparison Compare(const StoreReader& store, std::span<const StoredRun> runs);

// Whether the metric looks better for the jobs that the arm starves.
bool IsFlattered(const Arm& arm, Metric metric);

// The arm with the best mean that is not flattered, and the earliest of equals.
std::optional<std::size_t> LeaderIn(const Comparison& comparison, Metric metric);

// The differences that matter: who loses, at what cost the leader wins, and what is still open.

// One metric under two arms. It points into its comparison.
struct Contrast {
  std::size_t arm = 0, other = 0;
  Metric metric{};
  const ComparedGroup* group = nullptr;  // Null for all jobs together.
  double mean = 0, other_mean = 0;
  MetricVerdict verdict{};
};

// The groups that do much worse under `arm`, clearly or not. The grouping that was asked for comes first, then sizes,
// and in each the clear and the hardest hit. Jobs that an earlier grouping names are not named again.
std::vector<Contrast> Losers(const Comparison& comparison, std::size_t arm, std::size_t other);

// The metrics in which the baseline, or else another arm, clearly does much better than the leader.
std::vector<Contrast> CostsOfLeader(const Comparison& comparison);

// The main differences that may matter and cannot yet be told from noise. A sweep adds seeds while there are any.
std::vector<Contrast> OpenDifferences(const Comparison& comparison);

// The answer, and then what limits it.
std::vector<std::string> ComparisonFindings(const Comparison& comparison);

// The verdict of --fail-if-worse, and then each failure and doubt. Empty without a tolerance.
std::vector<std::string> GateFindings(const Comparison& comparison);
page::Section GateSection(const Comparison& comparison);

// The findings and their tables, which suit a terminal. ComparisonPage adds the charts.
page::Page ComparisonSummary(const Comparison& comparison);

// One line, for --json.
std::string ComparisonJson(const Comparison& comparison, std::span<const std::string> warnings);

}  // namespace fakefleet

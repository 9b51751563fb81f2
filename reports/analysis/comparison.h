#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/statistics.h"
#include "reports/store/reader.h"

// Policies or variants, compared seed by seed. docs/compare.md gives the rules.
namespace fakefleet {

inline constexpr auto kComparedMetrics = std::to_array<std::string_view>(
    {"wait_mean_s", "wait_p95_s", "wait_p99_s", "jct_mean_s", "jobs_completed", "jobs_never_started",
     "gpu_hours_useful", "gpu_hours_lost", "gpu_allocation", "preemptions", "throughput"});
inline constexpr auto kGroupMetrics =
    std::to_array<std::string_view>({"wait_mean_s", "wait_p95_s", "jct_mean_s", "jobs_never_started"});

// One arm's metrics, for each seed of the comparison.
using SeedMetrics = std::vector<Metrics>;

enum class Verdict : std::uint8_t {
  kSame,  // In every seed.
  kBetter,
  kWorse,
  kNoise,       // The interval holds zero.
  kUnmeasured,  // One side has nothing to measure, such as a completion time when no job completed.
};

struct Difference {
  MeanEstimate estimate;
  Verdict verdict = Verdict::kSame;  // With one seed, it goes by the sign alone.
};

bool IsMeasured(const SeedMetrics& arm, std::string_view metric);
MeanEstimate MeanOf(const SeedMetrics& arm, std::string_view metric);
// `arm` less `other`, paired by seed.
Difference DifferenceOf(const SeedMetrics& arm, const SeedMetrics& other, std::string_view metric);

struct Arm {
  std::string name;
  std::vector<const StoredRun*> runs;  // By seed.
  SeedMetrics metrics;
  // An arm that leaves fewer jobs unstarted, or jobs of fewer GPUs. If there is one, this arm cannot win.
  std::optional<std::size_t> starves_beside;
};

struct ComparedGroup {
  std::string name;
  std::vector<SeedMetrics> arms;  // Without metrics for a seed in which the group has no job.
};

// What the command asked, which is stored with its runs.
struct ComparisonQuestion {
  std::vector<std::string> arms;
  std::string by;  // May be empty.
};

struct Comparison {
  std::vector<std::uint64_t> seeds;  // Those that every arm has. If there are none, there are no arms either.
  std::vector<Arm> arms;             // The first is the baseline.
  std::vector<std::string> missing_arms;
  bool has_unpaired_runs = false;
  bool seeds_only_break_ties = false;

  // The leader on the deciding metric among the arms that starve no jobs, and those that it does not clearly beat.
  std::optional<std::size_t> leader;
  std::string_view deciding_metric = "wait_mean_s";
  std::vector<std::size_t> level_with_leader;

  std::string by;
  std::vector<ComparedGroup> groups;

  [[nodiscard]] bool has_winner() const { return leader && level_with_leader.empty(); }
};

// The result points into `runs`, which are those of one sweep.
Comparison Compare(const StoreReader& store, std::span<const StoredRun> runs);

// Splits the jobs as GroupJobs does.
std::vector<ComparedGroup> CompareGroups(const StoreReader& store, const Comparison& comparison, std::string_view by);

// The arm with the best mean, and the earliest of equals. Starving arms lead only in what starving cannot flatter.
std::optional<std::size_t> LeaderIn(const Comparison& comparison, std::string_view metric);

}  // namespace fakefleet

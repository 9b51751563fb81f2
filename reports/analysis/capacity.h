#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "reports/analysis/targets.h"
#include "reports/page/page.h"

// The smallest value whose chance of missing a target is at most a risk. docs/scale.md gives the rules.
namespace fakefleet {

struct CapacityQuestion {
  std::string path;
  std::int64_t low = 0, high = 0;
  std::vector<Target> targets;
  double risk = 0.1;
  std::vector<std::uint64_t> rounds{3};    // The seeds that a value has after each round. It stops once it is sure.
  std::set<std::string> finite_workloads;  // Those whose jobs are known to end.
  std::vector<std::string> warnings;

  // How many of so many trials may miss.
  [[nodiscard]] std::size_t Allowance(std::size_t trials) const;
};

// Few seeds for values far from the answer, and then enough to show a chance below the risk.
std::vector<std::uint64_t> RoundsFor(double risk);

// One value, over its seeds.
struct CapacityPoint {
  std::size_t seeds = 0;
  std::size_t trials = 0;  // The seeds that tell: one without a job that a target is about does not.
  std::size_t misses = 0, overloads = 0;
  double gpus = 0;
  std::optional<double> offered_load;                // The mean.
  std::string overload;                              // Of the first overloaded seed.
  std::vector<std::vector<TargetOutcome>> outcomes;  // For each target, of the seeds that have its jobs, worst first.
  bool seeds_only_break_ties = false;

  page::Interval chance{.high = 1};  // Of a miss.
  bool passes = false;
  bool is_sure = false;  // Or else `chance` holds the risk, and the share of misses decides.
  bool is_overloaded = false;

  [[nodiscard]] std::optional<double> miss_share() const {
    return Ratio(static_cast<double>(misses), static_cast<double>(trials));
  }
};
using CapacityPoints = std::map<std::int64_t, CapacityPoint>;

// Adds runs that `points` has not had before, and gives the verdicts anew.
void AddCapacityRuns(const CapacityQuestion& question, const StoreReader& store, std::span<const StoredRun> runs,
                     CapacityPoints& points);
// The verdicts alone, from the counts.
void GiveVerdicts(const CapacityQuestion& question, CapacityPoints& points);

// A target's worst outcome once the seeds that the risk allows are set aside.
TargetOutcome OutcomeAtRisk(const CapacityQuestion& question, const CapacityPoint& point, std::size_t target);

std::optional<std::int64_t> SmallestPassing(const CapacityPoints& points, bool must_be_sure = false);
// Absent if a value passes.
std::optional<std::int64_t> NearestMiss(const CapacityQuestion& question, const CapacityPoints& points);

// Brings these values up to so many seeds, in the points that are searched. A value whose runs failed stays absent.
using CapacityProbe = std::function<void(const std::vector<std::int64_t>& values, std::uint64_t seeds)>;
// Probes until the smallest passing value and its neighbours are known, or there seems to be none.
void SearchCapacity(const CapacityQuestion& question, const CapacityPoints& points, const CapacityProbe& probe);

page::Page CapacityPage(const CapacityQuestion& question, const CapacityPoints& points);

// One line, for --json. `warnings` come before the question's own.
std::string CapacityJson(const CapacityQuestion& question, const CapacityPoints& points,
                         std::span<const std::string> warnings);

// For SweepPlace::question. Reading anything else throws StoreError.
std::string QuestionJson(const CapacityQuestion& question);
CapacityQuestion ReadCapacityQuestion(const std::string& text);

}  // namespace fakefleet

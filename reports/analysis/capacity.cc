#include "reports/analysis/capacity.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/core/ascii.h"
#include "reports/analysis/demand.h"
#include "reports/analysis/statistics.h"
#include "reports/text/resource_words.h"

namespace fakefleet {
namespace {

// So that 10% of 150 is 15, though neither factor is exact.
constexpr double kLastDigits = 1e-9;

bool IsWorse(const Target& target, const TargetOutcome& one, const TargetOutcome& other) {
  if (one.met != other.met) return other.met;
  if (!one.met) return one.gap > other.gap;
  return std::abs(*one.value - target.bound) < std::abs(*other.value - target.bound);
}

void AddSeed(const CapacityQuestion& question, const StoreReader& store, const StoredRun& run, CapacityPoint& point) {
  const Metrics& metrics = run.result.metrics;
  const JobOutcomes jobs = ReadJobOutcomes(store, run, question.finite_workloads);
  const RunDemand demand = DemandOf(metrics, jobs);
  point.gpus = std::max(point.gpus, metrics.Total(Metric::kGpus));
  if (const std::optional<double> load = metrics[Metric::kOfferedLoad]) {
    const auto before = static_cast<double>(point.seeds);
    point.offered_load = ((point.offered_load.value_or(*load) * before) + *load) / (before + 1);
  }
  bool misses = !demand.overload.empty(), tells = true;
  if (misses && point.overloads++ == 0) {
    const std::string resource = IsOverloaded(metrics) ? MostLoaded(run.result, Metric::kSustainedLoad) : "";
    point.overload = demand.overload + (resource.empty() ? "" : " on " + resource);
  }
  point.outcomes.resize(question.targets.size());
  for (std::size_t i = 0; i < question.targets.size(); ++i) {
    const Target& target = question.targets[i];
    const TargetOutcome outcome = OutcomeOf(target, metrics, jobs, demand.is_cut_short);
    tells = tells && outcome.matches_jobs;
    if (!outcome.matches_jobs) continue;
    misses = misses || !outcome.met;
    std::vector<TargetOutcome>& known = point.outcomes[i];
    known.insert(std::ranges::upper_bound(known, outcome, std::bind_front(IsWorse, std::cref(target))), outcome);
  }
  ++point.seeds;
  if (misses) ++point.misses;
  if (misses || tells) ++point.trials;
}

}  // namespace

std::size_t CapacityQuestion::Allowance(std::size_t trials) const {
  return static_cast<std::size_t>((risk * static_cast<double>(trials)) + kLastDigits);
}

std::vector<std::uint64_t> RoundsFor(double risk) {
  // No miss in so many seeds has a chance below e^-5 at the risk, which is less than a round's share of the error.
  const auto enough = static_cast<std::uint64_t>(std::ceil((5 / risk) - kLastDigits));
  std::vector<std::uint64_t> rounds{3};
  for (const std::uint64_t seeds : {enough / 4, enough, 3 * enough}) {
    if (seeds > rounds.back()) rounds.push_back(seeds);
  }
  return rounds;
}

void AddCapacityRuns(const CapacityQuestion& question, const StoreReader& store, std::span<const StoredRun> runs,
                     CapacityPoints& points) {
  constexpr std::size_t kSeedsCompared = 3;
  std::map<std::int64_t, std::vector<const StoredRun*>> first_runs;
  for (const StoredRun& run : runs) {
    if (!run.info.sweep || run.info.sweep->point.empty()) continue;
    const auto value = static_cast<std::int64_t>(ascii::ParseDouble(run.info.sweep->point.front().second).value_or(0));
    if (points[value].seeds < kSeedsCompared) first_runs[value].push_back(&run);
    AddSeed(question, store, run, points[value]);
  }
  for (const auto& [value, first] : first_runs) {
    points[value].seeds_only_break_ties = first.size() > 1 && HaveSameJobsAndFaults(store, first);
  }
  GiveVerdicts(question, points);
}

void GiveVerdicts(const CapacityQuestion& question, CapacityPoints& points) {
  for (auto entry = points.rbegin(); entry != points.rend(); ++entry) {
    auto& [value, point] = *entry;
    if (point.trials == 0) continue;
    point.chance = EstimateChance(point.misses, point.trials, question.rounds.size());
    point.is_sure = point.chance.high <= question.risk || point.chance.low > question.risk;
    point.is_overloaded = point.overloads > question.Allowance(point.trials);
    // Of several values that are too close to call, one will pass by luck. The next one up then shows it.
    const bool is_lucky =
        point.misses > 0 && !point.is_sure && points.contains(value + 1) && !points.at(value + 1).passes;
    point.passes = point.misses <= question.Allowance(point.trials) && !is_lucky;
  }
}

TargetOutcome OutcomeAtRisk(const CapacityQuestion& question, const CapacityPoint& point, std::size_t target) {
  const std::vector<TargetOutcome>& outcomes = point.outcomes[target];
  return outcomes.empty() ? NoJobMatches() : outcomes[std::min(question.Allowance(point.trials), outcomes.size() - 1)];
}

std::optional<std::int64_t> SmallestPassing(const CapacityPoints& points, bool must_be_sure) {
  for (const auto& [value, point] : points) {
    if (point.passes && (point.is_sure || !must_be_sure)) return value;
  }
  return std::nullopt;
}

std::optional<std::int64_t> NearestMiss(const CapacityQuestion& question, const CapacityPoints& points) {
  if (SmallestPassing(points)) return std::nullopt;
  std::optional<std::int64_t> nearest;
  std::pair least(std::numeric_limits<double>::infinity(), 0.0);
  for (const auto& [value, point] : points) {
    // The figures of an overloaded run flatter it, so its load comes first.
    std::pair distance(point.is_overloaded ? 1 + point.offered_load.value_or(0) : 0, 0.0);
    for (std::size_t i = 0; i < point.outcomes.size(); ++i) distance.second += OutcomeAtRisk(question, point, i).gap;
    if (distance > least) continue;
    least = distance;
    nearest = value;
  }
  return nearest;
}

}  // namespace fakefleet

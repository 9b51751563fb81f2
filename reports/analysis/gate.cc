#include "reports/analysis/gate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/analysis/targets.h"

namespace fakefleet {
namespace {

using Readings = std::span<const GateReading>;

// The margin of such a metric says itself how much may be left undone.
bool CountsUndoneWork(Metric metric) {
  using enum Metric;
  constexpr std::array kCounts{kJobsCompleted, kJobsNeverStarted, kPodsSucceeded, kPodsPending};
  return std::ranges::find(kCounts, metric) != kCounts.end();
}

// An arm may have more jobs or larger ones, so only what is more both in amount and as a share is an excess.
MeanEstimate UndoneExcess(Readings arm, Readings other, GateReading::Work GateReading::* measure, std::size_t looks) {
  std::vector<double> excesses;
  for (std::size_t seed = 0; seed < arm.size(); ++seed) {
    const GateReading::Work &ours = arm[seed].*measure, &theirs = other[seed].*measure;
    excesses.push_back(
        std::min(Ratio(ours.undone - theirs.undone, ours.all).value_or(0),
                 Ratio(ours.undone, ours.all).value_or(0) - Ratio(theirs.undone, theirs.all).value_or(0)));
  }
  return EstimateMean(excesses, looks);
}

struct UndoneVerdict {
  bool is_more = false, may_be_more = false;
};

UndoneVerdict CompareUndone(Metric metric, Readings arm, Readings other, std::size_t looks) {
  UndoneVerdict verdict;
  if (CountsUndoneWork(metric)) return verdict;
  // Where arrivals go on to the end, any arm leaves a few jobs undone. In a batch every one counts.
  const bool is_lenient = std::ranges::any_of(arm, &GateReading::is_cut_short);
  for (const auto measure : {&GateReading::jobs, &GateReading::gpus}) {
    const MeanEstimate excess = UndoneExcess(arm, other, measure, looks);
    if (!IsStarvation(excess, is_lenient)) continue;
    (IsClearlyAboveZero(excess) ? verdict.is_more : verdict.may_be_more) = true;
  }
  return verdict;
}

template <typename Figure>
std::optional<double> MeanOver(Readings readings, Figure figure) {
  std::vector<double> values;
  for (const GateReading& reading : readings) {
    if (const std::optional<double> value = std::invoke(figure, reading)) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : std::optional(EstimateMean(values).mean);
}

std::optional<MeanEstimate> WorseBy(Metric metric, Readings arm, Readings baseline, std::size_t looks) {
  const double sign = InfoOf(metric).better == Better::kLower ? 1 : -1;
  std::vector<double> differences;
  for (std::size_t seed = 0; seed < arm.size(); ++seed) {
    const std::optional<double> ours = arm[seed].value, theirs = baseline[seed].value;
    if (ours && theirs) differences.push_back(AreNear(*ours, *theirs) ? 0 : sign * (*ours - *theirs));
  }
  return differences.empty() ? std::nullopt : std::optional(EstimateMean(differences, looks));
}

GateVerdict VerdictByMargin(const MeanEstimate& worse_by, double margin) {
  if (worse_by.mean <= 0) return GateVerdict::kNoWorse;
  if (worse_by.mean <= margin || AreNear(worse_by.mean, margin)) return GateVerdict::kWithinMargin;
  return IsClearlyAboveZero(worse_by) ? GateVerdict::kWorse : GateVerdict::kNoise;
}

// Whether the interval has room for the other verdict. Without a margin, a trifle is not worth more seeds.
bool IsUndecided(const GateCheck& check) {
  constexpr double kTrifle = 0.05;
  if (!check.worse_by || !check.worse_by->interval) return false;
  const auto [low, high] = *check.worse_by->interval;
  if (check.verdict == GateVerdict::kNoise) return true;
  return low < check.margin && high > (check.margin > 0 ? check.margin : kTrifle * std::abs(*check.baseline_mean));
}

}  // namespace

std::string_view Name(GateVerdict verdict) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"no_worse", "within_margin", "noise", "worse", "undone", "unmeasured", "no_such_jobs"});
  return kNames.at(static_cast<std::size_t>(verdict));
}

GateCheck CheckTolerance(const Tolerance& tolerance, Readings arm, Readings baseline, std::size_t looks) {
  const auto undone = [](const GateReading& reading) { return reading.jobs.undone; };
  const auto is_measured = [](const GateReading& reading) { return reading.value.has_value(); };
  GateCheck check{.mean = MeanOver(arm, &GateReading::value),
                  .baseline_mean = MeanOver(baseline, &GateReading::value),
                  .worse_by = WorseBy(tolerance.metric, arm, baseline, looks),
                  .undone = MeanOver(arm, undone).value_or(0),
                  .baseline_undone = MeanOver(baseline, undone).value_or(0)};
  check.margin = tolerance.margin * (tolerance.is_share ? std::abs(check.baseline_mean.value_or(0)) : 1);
  const UndoneVerdict leaves = CompareUndone(tolerance.metric, arm, baseline, looks);
  const bool does_more = CompareUndone(tolerance.metric, baseline, arm, looks).is_more;
  if (!tolerance.filters.empty() && MeanOver(baseline, [](const GateReading& each) { return each.jobs.all; }) == 0) {
    check.verdict = GateVerdict::kNoSuchJobs;
    return check;
  }
  if (check.worse_by && std::ranges::count_if(arm, is_measured) >= std::ranges::count_if(baseline, is_measured)) {
    check.verdict = VerdictByMargin(*check.worse_by, check.margin);
    check.is_open = !leaves.is_more && (leaves.may_be_more || IsUndecided(check));
  } else {
    // A baseline that has no figure because it does not do the work is no better.
    check.verdict = !check.baseline_mean && check.mean && does_more ? GateVerdict::kNoWorse : GateVerdict::kUnmeasured;
  }
  // A figure that may be flattered cannot pass.
  if ((leaves.is_more || leaves.may_be_more) && check.verdict != GateVerdict::kWorse)
    check.verdict = GateVerdict::kUndone;
  return check;
}

void Gate::Add(std::size_t arm, const StoredRun& run, const JobOutcomes& outcomes, const RunDemand& demand) {
  const double latest = LatestFairArrival(run, demand);
  for (std::size_t position = 0; position < tolerances_.size(); ++position) {
    const Tolerance& tolerance = tolerances_[position];
    const auto wanted = [&](const JobKind& kind) { return Matches(tolerance.filters, kind); };
    GateReading reading{.is_cut_short = demand.is_cut_short};
    for (const JobOutcomes::Job& job : outcomes.jobs) {
      const JobKind& kind = outcomes.kinds[job.kind];
      if (!wanted(kind)) continue;
      reading.jobs.all += 1;
      reading.gpus.all += kind.gpus;
      const bool is_done =
          IsWait(tolerance.metric) ? job.started && !job.is_left_waiting && !job.failed : job.completed;
      if (is_done || job.submitted_s > latest) continue;
      reading.jobs.undone += 1;
      reading.gpus.undone += kind.gpus;
    }
    if (tolerance.filters.empty()) {
      reading.value = run.result.metrics[tolerance.metric];
    } else if (reading.jobs.all > 0) {
      reading.value = MetricsOf(outcomes, wanted)[tolerance.metric];
    }
    readings_[position][arm].push_back(reading);
  }
}

std::vector<GateCheck> Gate::Check(std::size_t looks) const {
  std::vector<GateCheck> checks;
  for (std::size_t position = 0; position < tolerances_.size(); ++position) {
    const std::vector<std::vector<GateReading>>& arms = readings_[position];
    for (std::size_t arm = 1; arm < arms.size(); ++arm) {
      GateCheck& check = checks.emplace_back(CheckTolerance(tolerances_[position], arms[arm], arms.front(), looks));
      check.tolerance = position;
      check.arm = arm;
    }
  }
  return checks;
}

}  // namespace fakefleet

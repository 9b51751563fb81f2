#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "reports/analysis/comparison.h"

namespace fakefleet {
namespace {

enum class Reach : std::uint8_t { kMean, kInterval };

// Absent unless the difference, or an end of its interval, is large enough to matter.
std::optional<Contrast> Weigh(const Comparison& comparison, Contrast contrast, Reach reach = Reach::kMean) {
  const auto metrics_of = [&](std::size_t arm) -> const SeedMetrics& {
    return contrast.group == nullptr ? comparison.arms[arm].metrics : contrast.group->arms[arm];
  };
  const SeedMetrics &arm = metrics_of(contrast.arm), &other = metrics_of(contrast.other);
  const auto [estimate, verdict] = DifferenceOf(arm, other, contrast.metric);
  const double margin = reach == Reach::kInterval && estimate.interval ? estimate.interval->high - estimate.mean : 0;
  if (std::abs(estimate.mean) + margin <= LeastThatMatters(arm, other, contrast.metric)) return std::nullopt;
  contrast.mean = MeanOf(arm, contrast.metric).value();
  contrast.other_mean = MeanOf(other, contrast.metric).value();
  contrast.verdict = verdict;
  return contrast;
}

// The first metric in which the group clearly loses, or else its wait if that looks longer.
std::optional<Contrast> LossOf(const Comparison& comparison, Contrast contrast) {
  std::optional<Contrast> likely;
  for (const Metric metric : {Metric::kWaitMean, Metric::kJobsNeverStarted, Metric::kJctMean, Metric::kJobsCompleted}) {
    contrast.metric = metric;
    const std::optional<Contrast> found = Weigh(comparison, contrast);
    if (!found) continue;
    if (found->verdict == MetricVerdict::kWorse) return found;
    if (IsWait(metric) && found->verdict == MetricVerdict::kNoise && found->mean > found->other_mean) likely = found;
  }
  return likely;
}

// How many jobs, and all their waiting. Where both agree, two sets of groups hold the same jobs.
struct JobSet {
  double jobs = 0, waited_s = 0;

  void Add(const Contrast& loss) {
    for (const Metrics& seed : loss.group->arms[loss.arm].seeds) {
      jobs += seed.Total(Metric::kJobs);
      waited_s += seed.Total(Metric::kJobs) * seed[Metric::kWaitMean].value_or(0);
    }
  }
  bool operator==(const JobSet& other) const { return jobs == other.jobs && AreNear(waited_s, other.waited_s); }
};

// Where both finish every job on the same GPUs, more of them in use is only larger parts of cards for the same work.
bool IsSameWork(const Arm& arm, const Arm& other, Metric metric) {
  const auto finishes_all = [](const Arm& one) {
    return MeanOf(one.metrics, Metric::kJobsCompleted) == MeanOf(one.metrics, Metric::kJobs);
  };
  const auto is_same = [&](Metric in) {
    return DifferenceOf(arm.metrics, other.metrics, in).verdict == MetricVerdict::kSame;
  };
  return (metric == Metric::kGpuHoursUseful || (metric == Metric::kGpuAllocation && is_same(Metric::kGpus))) &&
         finishes_all(arm) && finishes_all(other) && is_same(Metric::kJobs);
}

}  // namespace

std::vector<Contrast> Losers(const Comparison& comparison, std::size_t arm, std::size_t other) {
  std::vector<Contrast> losers;
  std::vector<JobSet> named;
  for (const Grouping& grouping : comparison.groupings) {
    if (grouping.groups.size() < 2) continue;
    std::vector<Contrast> found;
    std::vector<JobSet> sets;
    JobSet together;
    for (const ComparedGroup& group : grouping.groups) {
      const std::optional<Contrast> loss = LossOf(comparison, {.arm = arm, .other = other, .group = &group});
      if (!loss) continue;
      sets.emplace_back().Add(*loss);
      together.Add(*loss);
      if (std::ranges::count(named, sets.back()) == 0) found.push_back(*loss);
    }
    std::ranges::stable_sort(found, {}, [](const Contrast& loss) {
      // Jobs that never start or finish are worse off than any that are late.
      return std::tuple(loss.verdict != MetricVerdict::kWorse, InfoOf(loss.metric).unit == FigureUnit::kSeconds,
                        -std::abs(loss.mean - loss.other_mean));
    });
    losers.insert(losers.end(), found.begin(), found.end());
    named.insert(named.end(), sets.begin(), sets.end());
    named.push_back(together);
  }
  return losers;
}

std::vector<Contrast> CostsOfLeader(const Comparison& comparison) {
  std::vector<Contrast> costs;
  if (!comparison.leader) return costs;
  const std::size_t leader = *comparison.leader;
  for (const Metric metric : kComparedMetrics) {
    for (const std::size_t other : {std::size_t{0}, LeaderIn(comparison, metric).value_or(0)}) {
      const Arm& rival = comparison.arms[other];
      if (IsFlattered(rival, metric) || IsSameWork(comparison.arms[leader], rival, metric)) continue;
      const std::optional<Contrast> cost = Weigh(comparison, {.arm = leader, .other = other, .metric = metric});
      if (!cost || cost->verdict != MetricVerdict::kWorse) continue;
      costs.push_back(*cost);
      break;
    }
  }
  return costs;
}

std::vector<Contrast> OpenDifferences(const Comparison& comparison) {
  std::vector<Contrast> open;
  const auto add = [&](const Contrast& contrast, Reach reach) {
    // The completion time leaves out the jobs that an arm starves, so no number of seeds would make it tell.
    const bool is_starved = comparison.arms[contrast.arm].starving || comparison.arms[contrast.other].starving;
    if (is_starved && contrast.metric == Metric::kJctMean) return;
    const std::optional<Contrast> found = Weigh(comparison, contrast, reach);
    if (found && found->verdict == MetricVerdict::kNoise) open.push_back(*found);
  };
  const std::size_t leader = comparison.leader.value_or(0);
  for (const Metric metric : {Metric::kWaitMean, Metric::kJctMean}) {
    for (std::size_t arm = 1; arm < comparison.arms.size(); ++arm) {
      add({.arm = arm, .metric = metric}, Reach::kInterval);
      if (leader != 0) add({.arm = arm, .other = leader, .metric = metric}, Reach::kInterval);
    }
  }
  // Tails and groups vary so much that their intervals would keep nearly every sweep going.
  for (std::size_t arm = 1; arm < comparison.arms.size(); ++arm) {
    for (const Metric metric : {Metric::kWaitP95, Metric::kWaitP99}) add({.arm = arm, .metric = metric}, Reach::kMean);
    for (const Grouping& grouping : comparison.groupings) {
      if (grouping.groups.size() < 2) continue;
      for (const ComparedGroup& group : grouping.groups) {
        add({.arm = arm, .metric = Metric::kWaitMean, .group = &group}, Reach::kMean);
      }
    }
  }
  return open;
}

}  // namespace fakefleet

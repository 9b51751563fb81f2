#include "reports/analysis/comparison.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "reports/analysis/demand.h"
#include "reports/analysis/job_groups.h"
#include "reports/analysis/pages.h"
#include "reports/text/resource_words.h"

namespace fakefleet {
namespace {

constexpr auto kGroupings = std::to_array<std::string_view>({"gpus", "queue", "workload", "namespace", "resource"});

void PairBySeed(std::span<const StoredRun> runs, Comparison& comparison) {
  std::vector<std::string> names = comparison.question.arms;
  std::map<std::string, std::map<std::uint64_t, const StoredRun*>> by_arm;
  std::set<std::uint64_t> seeds;
  for (const StoredRun& run : runs) {
    const std::string& name = run.info.sweep ? run.info.sweep->arm : run.info.policy;
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    by_arm[name][run.info.seed] = &run;
    seeds.insert(run.info.seed);
  }
  for (const std::uint64_t seed : seeds) {
    if (std::ranges::all_of(by_arm, [&](const auto& arm) { return arm.second.contains(seed); })) {
      comparison.seeds.push_back(seed);
    }
  }
  comparison.has_unpaired_runs = comparison.seeds.size() < seeds.size();
  for (const std::string& name : names) {
    if (!by_arm.contains(name)) {
      comparison.missing_arms.push_back(name);
    } else if (!comparison.seeds.empty()) {
      Arm& arm = comparison.arms.emplace_back(Arm{.name = name});
      arm.metrics.looks = std::max<std::size_t>(1, comparison.question.rounds.size());
      for (const std::uint64_t seed : comparison.seeds) {
        arm.runs.push_back(by_arm[name][seed]);
        arm.metrics.seeds.push_back(arm.runs.back()->result.metrics);
      }
    }
  }
}

// Counting GPUs as well as jobs catches the policy that serves many small jobs by never serving a few large ones.
constexpr std::array kWaysToStarve{Starving{}, Starving{.is_in_gpus = true}, Starving{.is_unfinished = true},
                                   Starving{.is_unfinished = true, .is_in_gpus = true}};
// For each of those, an arm's share of undone work in each seed.
using UndoneShares = std::array<std::vector<double>, kWaysToStarve.size()>;

void AddUndoneShares(const StoredRun& run, const JobOutcomes& outcomes, const RunDemand& demand, UndoneShares& shares) {
  const double latest = LatestFairArrival(run, demand);
  for (std::size_t way = 0; way < shares.size(); ++way) {
    double all = 0, undone = 0;
    for (const JobOutcomes::Job& job : outcomes.jobs) {
      const double weight = kWaysToStarve[way].is_in_gpus ? outcomes.kinds[job.kind].gpus : 1;
      all += weight;
      if (job.submitted_s <= latest && !(kWaysToStarve[way].is_unfinished ? job.completed : job.started)) {
        undone += weight;
      }
    }
    shares[way].push_back(Ratio(undone, all).value_or(0));
  }
}

MeanEstimate ExcessOf(const std::vector<double>& ours, const std::vector<double>& theirs, std::size_t looks) {
  std::vector<double> differences(ours.size());
  std::ranges::transform(ours, theirs, differences.begin(), std::minus{});
  return EstimateMean(differences, looks);
}

bool ClearlyLeavesMore(const UndoneShares& ours, const UndoneShares& theirs, std::size_t looks) {
  for (std::size_t way = 0; way < kWaysToStarve.size(); ++way) {
    const MeanEstimate excess = ExcessOf(ours[way], theirs[way], looks);
    if (IsClearlyAboveZero(excess) && IsStarvation(excess, kWaysToStarve[way].is_unfinished)) return true;
  }
  return false;
}

// The largest excess over any other arm. Unstarted jobs are unfinished too, and are named for what they are.
std::optional<Starving> FindStarving(std::span<const UndoneShares> shares, std::size_t arm, std::size_t looks) {
  std::optional<Starving> worst;
  for (std::size_t way = 0; way < kWaysToStarve.size(); ++way) {
    Starving found = kWaysToStarve[way];
    if (worst && worst->is_unfinished != found.is_unfinished) break;
    for (found.beside = 0; found.beside < shares.size(); ++found.beside) {
      const std::vector<double>&ours = shares[arm][way], &theirs = shares[found.beside][way];
      const MeanEstimate excess = ExcessOf(ours, theirs, looks);
      if (!IsStarvation(excess, found.is_unfinished)) continue;
      found.is_clear = ClearlyLeavesMore(shares[arm], shares[found.beside], looks);
      found.share = EstimateMean(ours).mean;
      found.other_share = EstimateMean(theirs).mean;
      if (!worst || found.share - found.other_share > worst->share - worst->other_share) worst = found;
    }
  }
  return worst;
}

void AddGroups(const JobOutcomes& outcomes, std::size_t arm, std::size_t seed, Comparison& comparison) {
  const SeedMetrics blank{.seeds = std::vector<Metrics>(comparison.seeds.size()),
                          .looks = comparison.arms[arm].metrics.looks};
  for (auto& [by, groups] : comparison.groupings) {
    // A group that earlier runs lacked goes after the one that precedes it in this run.
    auto next = groups.begin();
    for (const JobGroup& group : GroupJobs(outcomes, by)) {
      auto place = next != groups.end() && next->name == group.name
                       ? next
                       : std::ranges::find(groups, group.name, &ComparedGroup::name);
      if (place == groups.end()) {
        place = groups.insert(next, {.by = by, .name = group.name, .arms = std::vector(comparison.arms.size(), blank)});
      }
      place->arms[arm].seeds[seed] = group.metrics;
      next = place + 1;
    }
  }
}

// All that needs the jobs of every run, which are read once.
std::vector<UndoneShares> StudyJobs(const StoreReader& store, Comparison& comparison) {
  for (const std::string_view by : kGroupings) {
    if (by == "resource" && by != comparison.question.by && comparison.resources.empty()) continue;
    auto& groupings = comparison.groupings;
    groupings.insert(by == comparison.question.by ? groupings.begin() : groupings.end(), {.by = by});
  }
  std::vector<UndoneShares> shares(comparison.arms.size());
  Gate gate(comparison.question.tolerances, comparison.arms.size());
  for (std::size_t index = 0; index < comparison.arms.size(); ++index) {
    Arm& arm = comparison.arms[index];
    std::size_t overloaded = 0;
    for (std::size_t seed = 0; seed < arm.runs.size(); ++seed) {
      const StoredRun& run = *arm.runs[seed];
      const JobOutcomes outcomes = ReadJobOutcomes(store, run);
      const RunDemand demand = DemandOf(run.result.metrics, outcomes);
      if (!demand.overload.empty()) ++overloaded;
      comparison.excuses_late_jobs |= demand.is_cut_short;
      AddUndoneShares(run, outcomes, demand, shares[index]);
      AddGroups(outcomes, index, seed, comparison);
      gate.Add(index, run, outcomes, demand);
    }
    arm.is_overloaded = 2 * overloaded > arm.runs.size();
  }
  for (std::size_t index = 0; index < comparison.arms.size(); ++index) {
    comparison.arms[index].starving = FindStarving(shares, index, comparison.arms[index].metrics.looks);
  }
  if (comparison.is_complete()) comparison.gate = gate.Check(comparison.arms.front().metrics.looks);
  return shares;
}

void StudyResources(Comparison& comparison) {
  std::vector<const StoredRun*> runs;
  for (const Arm& arm : comparison.arms) runs.insert(runs.end(), arm.runs.begin(), arm.runs.end());
  for (std::string& name : MixedResources(runs)) {
    ComparedResource& resource = comparison.resources.emplace_back(ComparedResource{.name = std::move(name)});
    for (const Arm& arm : comparison.arms) {
      SeedMetrics& metrics = resource.arms.emplace_back(SeedMetrics{.looks = arm.metrics.looks});
      for (const StoredRun* run : arm.runs) metrics.seeds.push_back(MetricsOfResource(run->result, resource.name));
    }
  }
}

void FindLeader(std::span<const UndoneShares> shares, Comparison& comparison) {
  comparison.leader = LeaderIn(comparison, comparison.deciding_metric);
  if (!comparison.leader) return;
  const auto against_leader = [&](std::size_t arm, Metric metric) {
    return DifferenceOf(comparison.arms[arm].metrics, comparison.arms[*comparison.leader].metrics, metric).verdict;
  };
  // A policy can start every job at once by preempting, so finishing sooner counts for more than starting sooner.
  const std::optional<std::size_t> fastest = LeaderIn(comparison, Metric::kJctMean);
  if (fastest && against_leader(*fastest, Metric::kJctMean) == MetricVerdict::kBetter &&
      against_leader(*fastest, Metric::kJobsCompleted) != MetricVerdict::kWorse) {
    comparison.leader = fastest;
    comparison.deciding_metric = Metric::kJctMean;
  }
  for (std::size_t arm = 0; arm < comparison.arms.size(); ++arm) {
    Arm& rival = comparison.arms[arm];
    rival.trails_leader = ClearlyLeavesMore(shares[arm], shares[*comparison.leader], rival.metrics.looks);
    if (arm == *comparison.leader || rival.trails_leader || !MeanOf(rival.metrics, comparison.deciding_metric))
      continue;
    if (against_leader(arm, comparison.deciding_metric) != MetricVerdict::kWorse &&
        against_leader(arm, Metric::kJctMean) != MetricVerdict::kWorse) {
      comparison.level_with_leader.push_back(arm);
    }
  }
  // A winner is announced with the figure that sets it apart, which is not a wait that all share.
  const auto beats_any = [&](Metric metric) {
    return std::ranges::any_of(comparison.arms, [&](const Arm& arm) {
      return DifferenceOf(arm.metrics, comparison.arms[*comparison.leader].metrics, metric).verdict ==
             MetricVerdict::kWorse;
    });
  };
  if (comparison.has_winner() && !beats_any(comparison.deciding_metric) && beats_any(Metric::kJctMean)) {
    comparison.deciding_metric = Metric::kJctMean;
  }
}

}  // namespace

bool IsFlattered(const Arm& arm, Metric metric) {
  return arm.starving && (IsWait(metric) || metric == Metric::kJctMean);
}

std::optional<std::size_t> LeaderIn(const Comparison& comparison, Metric metric) {
  const double sign = InfoOf(metric).better == Better::kLower ? 1 : -1;
  std::optional<std::size_t> leader;
  double least = 0;
  for (std::size_t index = 0; index < comparison.arms.size(); ++index) {
    const Arm& arm = comparison.arms[index];
    const std::optional<double> mean = MeanOf(arm.metrics, metric);
    if (!mean || IsFlattered(arm, metric) || (leader && sign * *mean >= least)) continue;
    leader = index;
    least = sign * *mean;
  }
  return leader;
}

Comparison Compare(const StoreReader& store, std::span<const StoredRun> runs) {
  Comparison comparison;
  if (!runs.empty() && runs.front().info.sweep) {
    comparison.question = ReadComparisonQuestion(runs.front().info.sweep->question);
  }
  PairBySeed(runs, comparison);
  StudyResources(comparison);
  FindLeader(StudyJobs(store, comparison), comparison);
  comparison.seeds_only_break_ties =
      comparison.seeds.size() > 1 &&
      std::ranges::all_of(comparison.arms, [&](const Arm& arm) { return HaveSameJobsAndFaults(store, arm.runs); });
  return comparison;
}

}  // namespace fakefleet

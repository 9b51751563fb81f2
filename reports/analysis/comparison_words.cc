#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "models/core/ascii.h"
#include "reports/analysis/comparison.h"
#include "reports/analysis/demand.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

using Sentences = std::vector<std::string>;

// "a, b and c". A long list is cut short, since the tables have it all.
std::string Listed(std::vector<std::string> items) {
  constexpr std::size_t kLongest = 10;
  if (items.size() > kLongest) {
    items[kLongest - 1] = fmt::format("{} more", items.size() - kLongest + 1);
    items.resize(kLongest);
  }
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

// The label as it reads inside a sentence: "mean wait", but "GPU allocation".
std::string Noun(Metric metric) {
  std::string label(InfoOf(metric).label);
  if (label.size() > 1 && !ascii::IsCapital(label[1])) label[0] = ascii::Lower(label[0]);
  return label;
}

std::string MeanText(const Arm& arm, Metric metric) {
  return page::Format(MeanOf(arm.metrics, metric), InfoOf(metric).unit);
}

MetricVerdict VerdictOf(const Arm& arm, const Arm& other, Metric metric) {
  return DifferenceOf(arm.metrics, other.metrics, metric).verdict;
}

// "9h against 2h"
std::string Figures(const Contrast& contrast) {
  const page::Unit unit = InfoOf(contrast.metric).unit;
  return fmt::format("{} against {}", page::Format(contrast.mean, unit), page::Format(contrast.other_mean, unit));
}

// "jobs of 64 GPUs", "queue vision"
std::string GroupWords(const ComparedGroup& group) {
  if (group.by == "gpus") return "jobs of " + group.name;
  if (group.name == fmt::format("(no {})", group.by)) return fmt::format("jobs with no {}", group.by);
  return fmt::format("{} {}", group.by, group.name);
}

bool AllAlike(const Comparison& comparison) {
  // The totals stay the same where two groups only change places.
  for (std::size_t arm = 1; arm < comparison.arms.size(); ++arm) {
    if (!Losers(comparison, arm, 0).empty()) return false;
  }
  const Arm& baseline = comparison.arms.front();
  return std::ranges::all_of(comparison.arms, [&](const Arm& arm) {
    return std::ranges::all_of(kComparedMetrics, [&](Metric metric) {
      return VerdictOf(arm, baseline, metric) == MetricVerdict::kSame ||
             (!MeanOf(arm.metrics, metric) && !MeanOf(baseline.metrics, metric));
    });
  });
}

// The alternatives to the baseline, the best first.
std::vector<std::size_t> Alternatives(const Comparison& comparison) {
  std::vector<std::size_t> arms(comparison.arms.size() - 1);
  std::iota(arms.begin(), arms.end(), 1);
  std::ranges::stable_sort(arms, {}, [&](std::size_t index) {
    const Arm& arm = comparison.arms[index];
    const std::optional<double> mean = MeanOf(arm.metrics, comparison.deciding_metric);
    return std::tuple(index != comparison.leader, !mean, arm.starving.has_value(), mean);
  });
  return arms;
}

// The leader's figure against the baseline's or, if it is the baseline, against the nearest and the furthest.
std::string LeadersFigures(const Comparison& comparison) {
  const Metric metric = comparison.deciding_metric;
  const std::vector<std::size_t> alternatives = Alternatives(comparison);
  std::vector<std::size_t> rivals{comparison.leader == 0U ? alternatives.front() : 0};
  if (comparison.leader == 0U && alternatives.size() > 1) rivals.push_back(alternatives.back());
  std::vector<std::string> others;
  for (const std::size_t rival : rivals) {
    const Arm& arm = comparison.arms[rival];
    if (MeanOf(arm.metrics, metric)) others.push_back(fmt::format("{} under {}", MeanText(arm, metric), arm.name));
  }
  return fmt::format("{} is {}{}{}", Noun(metric), MeanText(comparison.arms[*comparison.leader], metric),
                     others.empty() ? "" : ", against ", Listed(others));
}

std::string Headline(const Comparison& comparison) {
  if (std::ranges::none_of(comparison.arms,
                           [](const Arm& arm) { return MeanOf(arm.metrics, Metric::kWaitMean).has_value(); })) {
    return "There is no winner: no wait was measured, since no job that counts started.";
  }
  if (AllAlike(comparison)) return "The choice makes no difference here: all give the same results in every seed.";
  if (!comparison.leader) return "There is no winner: each leaves work undone that another does.";
  const Arm& leader = comparison.arms[*comparison.leader];
  if (comparison.has_winner()) {
    const Metric metric = comparison.deciding_metric;
    const bool by_default = std::ranges::any_of(comparison.arms, [&](const Arm& arm) {
      const std::optional<double> mean = MeanOf(arm.metrics, metric);
      return arm.trails_leader && mean && mean <= MeanOf(leader.metrics, metric);
    });
    return fmt::format("{} does best{}{}: {}its {}.", leader.name, comparison.leader == 0U ? " (the baseline)" : "",
                       comparison.seeds.size() == 1 ? " in this one seed" : "",
                       by_default ? "it leaves less work undone, and " : "", LeadersFigures(comparison));
  }
  std::vector<std::string> names{leader.name};
  bool may_differ = false;  // A large difference within noise is not known to be none.
  for (const std::size_t arm : comparison.level_with_leader) {
    const SeedMetrics& rival = comparison.arms[arm].metrics;
    names.push_back(comparison.arms[arm].name);
    may_differ |=
        comparison.arms[arm].starving || DifferenceOf(rival, leader.metrics, comparison.deciding_metric).estimate.mean >
                                             LeastThatMatters(rival, leader.metrics, comparison.deciding_metric);
  }
  const std::string_view tie = names.size() == comparison.arms.size() ? "are level" : "share the lead";
  return fmt::format("{} {}. Under {} the {}.", Listed(names), may_differ ? "cannot be told apart by these seeds" : tie,
                     leader.name, LeadersFigures(comparison));
}

void AddCosts(const Comparison& comparison, Sentences& findings) {
  constexpr std::size_t kMost = 2;
  std::vector<std::string> costs;
  bool has_wait = false;
  for (const Contrast& cost : CostsOfLeader(comparison)) {
    if (costs.size() == kMost || (IsWait(cost.metric) && std::exchange(has_wait, true))) continue;
    costs.push_back(
        fmt::format("{} ({} under {})", Noun(cost.metric), Figures(cost), comparison.arms[cost.other].name));
  }
  if (costs.empty()) return;
  findings.push_back(fmt::format("The cost of {} is in {}.", comparison.arms[*comparison.leader].name, Listed(costs)));
}

// The hardest hit of each grouping. Empty if nobody loses.
std::string LosersSentence(const Comparison& comparison, std::size_t arm, std::size_t other) {
  constexpr std::size_t kMost = 3;
  const std::vector<Contrast> losers = Losers(comparison, arm, other);
  std::vector<std::string> named;
  for (std::size_t i = 0; i < losers.size() && named.size() < kMost; ++i) {
    const Contrast& loss = losers[i];
    if (i > 0 && losers[i - 1].group->by == loss.group->by) continue;
    named.push_back(fmt::format("{}{} ({} {})", loss.verdict == MetricVerdict::kWorse ? "" : "perhaps ",
                                GroupWords(*loss.group), Noun(loss.metric), Figures(loss)));
  }
  if (named.empty()) return "";
  if (losers.size() > named.size()) named.push_back(Counted(losers.size() - named.size(), "more group"));
  const bool is_rival_plain = other == 0 || comparison.arms.size() == 2;
  return fmt::format("Who loses under {}{}: {}.", comparison.arms[arm].name,
                     is_rival_plain ? "" : ", against " + comparison.arms[other].name, Listed(named));
}

// A job's size may differ between arms, as under MIG, and then its group is in only one of them.
bool HasGroupsToCompare(const Comparison& comparison, std::size_t arm) {
  const auto is_in_both = [arm](const ComparedGroup& group) {
    return MeanOf(group.arms[arm], Metric::kJobs) && MeanOf(group.arms.front(), Metric::kJobs);
  };
  return std::ranges::any_of(comparison.groupings, [&](const Grouping& grouping) {
    return std::ranges::count_if(grouping.groups, is_in_both) > 1;
  });
}

// From a change to the best alternative or, if a grouping was asked for, to any; and from staying with the baseline.
void AddLosers(const Comparison& comparison, Sentences& findings) {
  std::vector<std::size_t> arms = Alternatives(comparison);
  if (comparison.question.by.empty()) arms.resize(1);
  for (const std::size_t arm : arms) {
    std::string losers = LosersSentence(comparison, arm, 0);
    if (losers.empty() && comparison.leader == arm && HasGroupsToCompare(comparison, arm)) {
      losers = fmt::format("No job size, queue or workload loses much under {}.", comparison.arms[arm].name);
    }
    findings.push_back(std::move(losers));
  }
  if (comparison.leader == 0U) findings.push_back(LosersSentence(comparison, 0, arms.front()));
}

// Arms that starve jobs in the same way share a sentence.
void AddStarving(const Comparison& comparison, Sentences& findings) {
  std::map<std::tuple<bool, bool, std::size_t, bool>, std::vector<const Arm*>> alike;
  for (const Arm& arm : comparison.arms) {
    if (const auto& how = arm.starving)
      alike[{how->is_unfinished, how->is_in_gpus, how->beside, how->is_clear}].push_back(&arm);
  }
  for (const auto& [way, arms] : alike) {
    std::vector<std::string> names, shares;
    for (const Arm* arm : arms) {
      names.push_back(arm->name);
      shares.push_back(Percent(arm->starving->share));
    }
    const Starving& how = *arms.front()->starving;
    findings.push_back(fmt::format(
        "{} {}: {} of the jobs{} never {}, against {} under {}{}.{}", Listed(names),
        how.is_clear ? "cannot win" : "may leave more undone", Listed(shares),
        how.is_in_gpus ? ", counted in GPUs," : "", how.is_unfinished ? "finish" : "start", Percent(how.other_share),
        comparison.arms[how.beside].name, how.is_clear ? "" : ", though that may be noise",
        comparison.excuses_late_jobs ? " Jobs that came in the last quarter are excused." : ""));
  }
}

void AddWaste(const Comparison& comparison, Sentences& findings) {
  constexpr Metric kBooked = Metric::kGpuAllocation;
  if (!comparison.leader) return;
  const Arm &fullest = comparison.arms[LeaderIn(comparison, kBooked).value_or(0)],
            &leader = comparison.arms[*comparison.leader];
  const auto [estimate, verdict] = DifferenceOf(fullest.metrics, leader.metrics, kBooked);
  if (verdict != MetricVerdict::kWaste || estimate.mean <= LeastThatMatters(fullest.metrics, leader.metrics, kBooked))
    return;
  findings.push_back(fmt::format("{} books more GPUs ({} against {}), but most of those are held, slowed or lost.",
                                 fullest.name, MeanText(fullest, kBooked), MeanText(leader, kBooked)));
}

void AddOpen(const Comparison& comparison, Sentences& findings) {
  const std::vector<Contrast> open = OpenDifferences(comparison);
  if (open.empty()) return;
  const Contrast& first = open.front();
  const std::vector<std::uint64_t>& rounds = comparison.question.rounds;
  const bool is_at_limit = !rounds.empty() && comparison.seeds.size() == rounds.back();
  findings.push_back(
      fmt::format("{} seeds{} cannot tell {} from {} in {}{} ({}){}.", comparison.seeds.size(),
                  is_at_limit ? ", the limit without --seeds," : "", comparison.arms[first.arm].name,
                  comparison.arms[first.other].name, Noun(first.metric),
                  first.group == nullptr ? "" : " for " + GroupWords(*first.group), Figures(first),
                  open.size() == 1 ? "" : ", and leave " + Counted(open.size() - 1, "more difference") + " open"));
}

void AddLimits(const Comparison& comparison, Sentences& findings) {
  if (comparison.seeds.size() == 1) {
    findings.emplace_back("One seed gives no interval, so any of these differences may be noise. Leave --seeds out.");
  }
  if (comparison.seeds_only_break_ties) findings.emplace_back(kOnlyTieBreaks);
  std::vector<std::string> overloaded, other_jobs;
  for (const Arm& arm : comparison.arms) {
    if (arm.is_overloaded) overloaded.push_back(arm.name);
    if (VerdictOf(arm, comparison.arms.front(), Metric::kJobs) != MetricVerdict::kSame) other_jobs.push_back(arm.name);
  }
  if (!overloaded.empty()) {
    std::vector<std::string> resources;
    const auto is_short = [](const SeedMetrics& arm) { return MeanOf(arm, Metric::kSustainedLoad) > 1; };
    for (const auto& [name, arms] : comparison.resources) {
      if (std::ranges::any_of(arms, is_short)) resources.push_back(name);
    }
    findings.push_back(fmt::format("The cluster is overloaded{} under {}, so waits grow with the length of the run.",
                                   resources.empty() ? "" : " in " + Listed(resources), Listed(overloaded)));
  }
  if (!other_jobs.empty()) {
    findings.push_back(fmt::format("The number of jobs under {} is not the baseline's, so the work compared differs.",
                                   Listed(other_jobs)));
  }
}

}  // namespace

std::vector<std::string> ComparisonFindings(const Comparison& comparison) {
  Sentences findings = GateFindings(comparison);
  if (comparison.arms.size() < 2) {
    findings.emplace_back("There is nothing to compare: too many runs are missing to pair any by seed.");
  } else {
    findings.push_back(Headline(comparison));
    AddCosts(comparison, findings);
    AddLosers(comparison, findings);
    AddStarving(comparison, findings);
    AddWaste(comparison, findings);
    AddOpen(comparison, findings);
    AddLimits(comparison, findings);
    std::erase(findings, "");
  }
  if (!comparison.missing_arms.empty()) {
    findings.push_back(fmt::format("Left out for want of any run: {}.", Listed(comparison.missing_arms)));
  }
  if (comparison.has_unpaired_runs) findings.emplace_back("Seeds for which a run is missing are left out.");
  return findings;
}

}  // namespace fakefleet

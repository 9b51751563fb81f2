#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "models/results/metrics.h"
#include "reports/analysis/run_charts.h"
#include "reports/text/accounts.h"
#include "reports/text/resource_words.h"
#include "reports/text/summary.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

// Below these, a wait or a waste is not worth a reader's attention.
constexpr double kNotableWaitSeconds = 1;
constexpr double kNotableShare = 0.005;

std::uint64_t Whole(const Metrics& metrics, Metric metric) {
  return static_cast<std::uint64_t>(std::llround(metrics.Total(metric)));
}

std::string Shown(const Metrics& metrics, Metric metric) { return page::Format(metrics[metric], InfoOf(metric).unit); }

std::string WhatRan(const StoredRun& run) {
  const Metrics& metrics = run.result.metrics;
  const std::uint64_t gpus = Whole(metrics, Metric::kGpus);
  std::string text =
      fmt::format("In {} under {}, {} with {} completed {} of {}", Shown(metrics, Metric::kSimulated), run.info.policy,
                  Counted(Whole(metrics, Metric::kNodes), "node"), gpus == 0 ? "no GPUs" : Counted(gpus, "GPU"),
                  Shown(metrics, Metric::kJobsCompleted), Counted(Whole(metrics, Metric::kJobs), "job"));
  if (Whole(metrics, Metric::kJobsFailed) > 0) text += fmt::format("; {} failed", Shown(metrics, Metric::kJobsFailed));
  if (Whole(metrics, Metric::kJobsNeverStarted) > 0) {
    text += fmt::format("; {} never started", Shown(metrics, Metric::kJobsNeverStarted));
  }
  if (gpus > 0 && metrics.Total(Metric::kGpuHoursTotal) >= kFewestGpuHours) {
    return fmt::format("{}. On average {} of the GPUs were allocated.", text, Shown(metrics, Metric::kGpuAllocation));
  }
  if (gpus == 0) return text + '.';
  return fmt::format("{}. At the end {} of the GPUs were allocated.", text,
                     Shown(metrics, Metric::kGpuAllocationFinal));
}

// `resource` is empty for the whole cluster, here and below.
std::string Overload(const Metrics& metrics, const std::string& resource) {
  if (!IsOverloaded(metrics)) return "";
  return fmt::format(
      "The {} is overloaded: jobs ask for {} of the GPU time that they can use. Waits grow with the length of the run, "
      "so those "
      "here describe this run only.",
      resource.empty() ? "cluster" : "resource " + resource, Shown(metrics, Metric::kSustainedLoad));
}

std::string TypicalWaits(const Metrics& metrics) {
  if (metrics[Metric::kWaitP95] == 0) return "At least 95% of the jobs did not wait.";
  const std::string half = metrics[Metric::kWaitP50] == 0
                               ? "did not wait"
                               : fmt::format("waited {} or less", Shown(metrics, Metric::kWaitP50));
  return fmt::format("Half of the jobs {}, and 95% waited {} or less.", half, Shown(metrics, Metric::kWaitP95));
}

std::string Waits(const Metrics& metrics, std::span<const SizeWaits> all_sizes) {
  const auto mean = [](const SizeWaits& size) { return size.group.metrics[Metric::kWaitMean]; };
  std::vector<SizeWaits> sizes;
  std::ranges::copy_if(all_sizes, std::back_inserter(sizes),
                       [&](const SizeWaits& size) { return mean(size).has_value(); });
  if (sizes.empty()) return "";
  const auto [least, most] = std::ranges::minmax_element(sizes, {}, mean);
  if (mean(*most) < kNotableWaitSeconds) {
    return AreWaitsOpen(metrics) ? "" : "Jobs hardly waited: under a second on average, at every size.";
  }
  std::string text = TypicalWaits(metrics);
  if (AreWaitsOpen(metrics)) text += " These are only the waits so far, since some jobs were still queued.";
  if (mean(*least) == mean(*most)) return text;
  return fmt::format("{} Jobs with {} waited longest: {} on average, against {} for those with {}.", text,
                     most->group.name, Shown(most->group.metrics, Metric::kWaitMean),
                     Shown(least->group.metrics, Metric::kWaitMean), least->group.name);
}

std::string Waste(const StoredRun& run, const Metrics& metrics, const std::string& resource,
                  const EvidenceSource& evidence) {
  if (!resource.empty() && metrics.Total(Metric::kGpus) == 0 && !metrics[Metric::kGpuAllocation]) {
    return fmt::format("Jobs ask for {}, which no node offers.", resource);
  }
  const double total = metrics.Total(Metric::kGpuHoursTotal);
  if (total < kFewestGpuHours) return "";
  const auto share = [&](Metric metric) { return metrics.Total(metric) / total; };
  if (!resource.empty() && share(Metric::kGpuHoursNoDemand) == 1) return fmt::format("No job wanted {}.", resource);
  const auto waste = [&](const LedgerAccount& account) { return account.is_waste ? share(account.metric) : 0; };
  const LedgerAccount& worst = *std::ranges::max_element(kLedgerAccounts, {}, waste);
  std::string text = fmt::format("{} of the GPU time{} was useful work", Percent(share(Metric::kGpuHoursUseful)),
                                 resource.empty() ? "" : " of " + resource);
  if (share(Metric::kGpuHoursNoDemand) >= kNotableShare) {
    text += fmt::format(", and {} was idle because no job wanted it", Percent(share(Metric::kGpuHoursNoDemand)));
  }
  if (waste(worst) < kNotableShare) return text + ". Next to nothing was wasted.";
  return fmt::format("{}. The largest waste, at {}, is \"{}\" ({}). Not tried, but worth a run: {}.", text,
                     Percent(waste(worst)), worst.label, worst.meaning,
                     AdviceAgainst(worst.metric, run, evidence(resource)));
}

std::string StillPending(const Metrics& metrics) {
  const std::uint64_t pods = Whole(metrics, Metric::kPodsPending);
  if (pods == 0) return "";
  return fmt::format("{} {} still Pending at the end; the reasons are below.", Counted(pods, "pod"),
                     pods == 1 ? "was" : "were");
}

std::string Expectations(std::span<const ExpectationResult> expectations) {
  const auto met = std::ranges::count_if(expectations, &ExpectationResult::met);
  if (met == std::ssize(expectations)) return "";
  return fmt::format("The run missed {} of the scenario's {}.", std::ssize(expectations) - met,
                     Counted(expectations.size(), "expectation"));
}

}  // namespace

std::vector<std::string> RunFindings(const StoredRun& run, std::span<const SizeWaits> sizes,
                                     const EvidenceSource& evidence) {
  const Metrics& metrics = run.result.metrics;
  const std::vector<ResourceResult> parts =
      run.result.is_mixed() ? run.result.resources : std::vector<ResourceResult>{{.metrics = metrics}};
  const std::string hold_up = DescribeHoldUp(run.result);
  std::vector<std::string> findings{WhatRan(run)};
  for (const ResourceResult& part : parts) findings.push_back(Overload(part.metrics, part.name));
  findings.insert(findings.end(), {Waits(metrics, sizes), hold_up.empty() ? "" : hold_up + "."});
  for (const ResourceResult& part : parts) findings.push_back(Waste(run, part.metrics, part.name, evidence));
  findings.insert(findings.end(), {StillPending(metrics), Expectations(run.result.expectations)});
  std::erase(findings, "");
  return findings;
}

}  // namespace fakefleet

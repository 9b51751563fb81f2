#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/analysis/metric_info.h"
#include "reports/analysis/run_charts.h"
#include "reports/text/accounts.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

// Below these, a wait or a waste is not worth a reader's attention.
constexpr double kNotableWaitSeconds = 1;
constexpr double kNotableShare = 0.005;

std::uint64_t Whole(const Metrics& metrics, std::string_view name) {
  return static_cast<std::uint64_t>(std::llround(MetricOr0(metrics, name)));
}

std::string Shown(const Metrics& metrics, std::string_view name) {
  return page::Format(MetricOr0(metrics, name), InfoOf(name).unit);
}

std::string WhatRan(const StoredRun& run) {
  const Metrics& metrics = run.result.metrics;
  const std::uint64_t gpus = Whole(metrics, "gpus");
  std::string text =
      fmt::format("In {} under {}, {} with {} completed {} of {}", Shown(metrics, "simulated_s"), run.info.policy,
                  Counted(Whole(metrics, "nodes"), "node"), gpus == 0 ? "no GPUs" : Counted(gpus, "GPU"),
                  Shown(metrics, "jobs_completed"), Counted(Whole(metrics, "jobs"), "job"));
  if (Whole(metrics, "jobs_failed") > 0) text += fmt::format("; {} failed", Shown(metrics, "jobs_failed"));
  if (Whole(metrics, "jobs_never_started") > 0) {
    text += fmt::format("; {} never started", Shown(metrics, "jobs_never_started"));
  }
  if (gpus > 0 && MetricOr0(metrics, "gpu_hours_total") >= kFewestGpuHours) {
    return fmt::format("{}. On average {} of the GPUs were allocated.", text, Shown(metrics, "gpu_allocation"));
  }
  if (gpus == 0) return text + '.';
  return fmt::format("{}. At the end {} of the GPUs were allocated.", text, Shown(metrics, "gpu_allocation_final"));
}

std::string Overload(const Metrics& metrics) {
  if (MetricOr0(metrics, "offered_load") <= 1) return "";
  return fmt::format(
      "The cluster is overloaded: jobs ask for {} of its GPU time. Waits grow with the length of the run, so those "
      "here describe this run only.",
      Shown(metrics, "offered_load"));
}

std::string TypicalWaits(const Metrics& metrics) {
  if (MetricOr0(metrics, "wait_p95_s") == 0) return "At least 95% of the jobs did not wait.";
  const std::string half = MetricOr0(metrics, "wait_p50_s") == 0
                               ? "did not wait"
                               : fmt::format("waited {} or less", Shown(metrics, "wait_p50_s"));
  return fmt::format("Half of the jobs {}, and 95% waited {} or less.", half, Shown(metrics, "wait_p95_s"));
}

std::string Waits(const Metrics& metrics, std::span<const SizeWaits> sizes) {
  if (sizes.empty()) return "";
  const auto mean = [](const SizeWaits& size) { return MetricOr0(size.group.metrics, "wait_mean_s"); };
  const auto [least, most] = std::ranges::minmax_element(sizes, {}, mean);
  if (mean(*most) < kNotableWaitSeconds) {
    return Whole(metrics, "jobs_never_started") > 0 ? ""
                                                    : "Jobs hardly waited: under a second on average, at every size.";
  }
  std::string text = TypicalWaits(metrics);
  if (mean(*least) == mean(*most)) return text;
  return fmt::format("{} Jobs with {} waited longest: {} on average, against {} for those with {}.", text,
                     most->group.name, Shown(most->group.metrics, "wait_mean_s"),
                     Shown(least->group.metrics, "wait_mean_s"), least->group.name);
}

std::string Waste(const Metrics& metrics) {
  const double total = MetricOr0(metrics, "gpu_hours_total");
  if (total < kFewestGpuHours) return "";
  const auto share = [&](std::string_view metric) { return MetricOr0(metrics, metric) / total; };
  const auto waste = [&](const LedgerAccount& account) { return account.remedy.empty() ? 0 : share(account.metric); };
  const LedgerAccount& worst = *std::ranges::max_element(kLedgerAccounts, {}, waste);
  std::string text = fmt::format("{} of the GPU time was useful work", Percent(share("gpu_hours_useful")));
  if (share("gpu_hours_no_demand") >= kNotableShare) {
    text += fmt::format(", and {} was idle because no job wanted it", Percent(share("gpu_hours_no_demand")));
  }
  if (waste(worst) < kNotableShare) return text + ". Next to nothing was wasted.";
  return fmt::format("{}. The largest waste, at {}, is \"{}\" ({}). Try {}.", text, Percent(waste(worst)), worst.label,
                     worst.meaning, worst.remedy);
}

std::string StillPending(const Metrics& metrics) {
  const std::uint64_t pods = Whole(metrics, "pods_pending");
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

std::vector<std::string> RunFindings(const StoredRun& run, std::span<const SizeWaits> sizes) {
  const Metrics& metrics = run.result.metrics;
  std::vector<std::string> findings{WhatRan(run),   Overload(metrics),     Waits(metrics, sizes),
                                    Waste(metrics), StillPending(metrics), Expectations(run.result.expectations)};
  std::erase(findings, "");
  return findings;
}

}  // namespace fakefleet

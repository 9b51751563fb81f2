#include "reports/text/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>
#include <vector>

#include "models/kube/scheduler_message.h"
#include "models/results/guesses.h"
#include "models/results/metrics.h"
#include "reports/text/accounts.h"
#include "reports/text/resource_words.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostPendingReasons = 3;
constexpr double kFullBar = 20;  // Characters.

std::uint64_t Whole(double value) { return static_cast<std::uint64_t>(std::llround(value)); }
std::string Number(double value) { return WithCommas(Whole(value)); }
std::string Rounded(double value) { return value < 10 ? fmt::format("{:.2g}", value) : Number(value); }
std::string Time(std::optional<double> seconds) {
  return seconds ? FormatDuration(FromSeconds(*seconds)) : std::string(kNotMeasured);
}

struct Tally {
  Metric metric{};
  std::string_view word;
};

// "12 Running, 3 Pending", without the counts that are zero.
std::string Tallies(const Metrics& metrics, std::initializer_list<Tally> tallies) {
  std::vector<std::string> phrases;
  for (const auto& [metric, word] : tallies) {
    if (const double count = metrics.Total(metric); count > 0)
      phrases.push_back(fmt::format("{} {}", Number(count), word));
  }
  return phrases.empty() ? "none" : fmt::to_string(fmt::join(phrases, ", "));
}

std::string Heading(const RunResult& result, const SummaryContext& context) {
  const std::string what = context.scenario.empty() ? "Ran" : fmt::format("Ran {}", context.scenario);
  return Paragraph("", fmt::format("{} under {}, seed {}: {} of cluster time in {}", what, result.policy, context.seed,
                                   Time(result.metrics.Total(Metric::kSimulated)), Time(context.wall_s)));
}

std::string ClusterLine(const Metrics& metrics) {
  const double gpus = metrics.Total(Metric::kGpus);
  return fmt::format("{}, {}", Counted(Whole(metrics.Total(Metric::kNodes)), "node"),
                     gpus == 0 ? "no GPUs" : Counted(Whole(gpus), "GPU"));
}

std::string JobsLine(const Metrics& metrics) {
  return Tallies(metrics, {{.metric = Metric::kJobs, .word = "submitted"},
                           {.metric = Metric::kJobsCompleted, .word = "completed"},
                           {.metric = Metric::kJobsFailed, .word = "failed"},
                           {.metric = Metric::kJobsNeverStarted, .word = "never started"}});
}

std::string PodsLine(const Metrics& metrics) {
  const std::string phases = Tallies(metrics, {{.metric = Metric::kPodsSucceeded, .word = "Succeeded"},
                                               {.metric = Metric::kPodsFailed, .word = "Failed"},
                                               {.metric = Metric::kPodsRunning, .word = "Running"},
                                               {.metric = Metric::kPodsPending, .word = "Pending"}});
  const std::uint64_t preemptions = Whole(metrics.Total(Metric::kPreemptions));
  return preemptions == 0 ? phases : fmt::format("{}; {}", phases, Counted(preemptions, "preemption"));
}

std::string WaitsLine(const Metrics& metrics) {
  if (metrics.Total(Metric::kJobs) == 0) return "";
  if (!metrics[Metric::kWaitMean]) return std::string(kNotMeasured);
  return fmt::format("{}median {}, mean {}, p95 {}, p99 {}", AreWaitsOpen(metrics) ? "only the waits so far: " : "",
                     Time(metrics[Metric::kWaitP50]), Time(metrics[Metric::kWaitMean]), Time(metrics[Metric::kWaitP95]),
                     Time(metrics[Metric::kWaitP99]));
}

std::string TimesLine(const Metrics& metrics) {
  std::vector<std::string> phrases;
  if (const std::optional<double> time = metrics[Metric::kLastBind]; time > 0)
    phrases.push_back("last pod placed at " + Time(time));
  if (const std::optional<double> time = metrics[Metric::kMakespan]; time > 0)
    phrases.push_back("last pod ended at " + Time(time));
  return fmt::to_string(fmt::join(phrases, ", "));
}

std::string GpuLine(const Metrics& metrics) {
  const std::optional<double> mean = metrics[Metric::kGpuAllocation], last = metrics[Metric::kGpuAllocationFinal];
  if (!last) return "";
  return fmt::format("{}{} at the end", mean ? Percent(*mean) + " on average, " : "", Percent(*last));
}

std::string LoadLine(const RunResult& result) {
  const Metrics& metrics = result.metrics;
  const std::optional<double> load = metrics[Metric::kOfferedLoad];
  if (!load || load == 0) return "";
  const std::string resource =
      MostLoaded(result, IsOverloaded(metrics) ? Metric::kSustainedLoad : Metric::kOfferedLoad);
  const std::string time = fmt::format("the GPU time{} that they can use", resource.empty() ? "" : " of " + resource);
  if (IsOverloaded(metrics)) {
    return fmt::format("jobs keep asking for {} of {}, so waits grow with the length of the run",
                       Percent(*metrics[Metric::kSustainedLoad]), time);
  }
  return fmt::format("jobs ask for {} of {}{}", Percent(*load), time, load > 1 ? ", but not in a lasting stream" : "");
}

std::string ThroughputLine(const Metrics& metrics) {
  const std::optional<double> throughput = metrics[Metric::kThroughput];
  if (!throughput) return "";
  return fmt::format("{} samples/s on average, from the jobs with a profile", Rounded(*throughput));
}

std::string Figures(const RunResult& result) {
  const Metrics& metrics = result.metrics;
  std::string text;
  const auto add = [&text](std::string_view label, const std::string& line) {
    if (!line.empty()) text += Paragraph(fmt::format("  {:<13}", label), line);
  };
  add("Cluster", ClusterLine(metrics));
  add("Jobs", JobsLine(metrics));
  add("Pods", PodsLine(metrics));
  add("Waits", WaitsLine(metrics));
  add("Held up", DescribeHoldUp(result));
  add("Timeline", TimesLine(metrics));
  add("GPUs in use", GpuLine(metrics));
  add("Load", LoadLine(result));
  add("Throughput", ThroughputLine(metrics));
  return text;
}

std::string LedgerSection(const Metrics& metrics, Duration warmup) {
  const double total = metrics.Total(Metric::kGpuHoursTotal);
  if (total < kFewestGpuHours) return "";
  Table table({{}, {.align = Align::kRight}, {}, {}});
  for (const LedgerAccount& account : kLedgerAccounts) {
    const double share = metrics.Total(account.metric) / total;
    if (share < kLeastLedgerShare) continue;
    table.Add({std::string(account.label), Percent(share), std::string(Whole(share * kFullBar), '#'),
               std::string(account.meaning)});
  }
  return fmt::format("\nWhere the {} GPU-hours {}went\n{}", Rounded(total),
                     warmup > Duration{} ? "after the warm-up " : "", table.Format(2));
}

std::string ResourceSection(const RunResult& result) {
  if (!result.is_mixed()) return "";
  std::size_t width = 0;
  for (const ResourceResult& resource : result.resources) width = std::max(width, resource.name.size());
  std::string text = "\nBy GPU resource\n";
  for (const auto& [name, metrics] : result.resources) {
    text += Paragraph(fmt::format("  {:<{}}  ", Harmless(name), width), ResourceInWords(metrics));
  }
  return text;
}

std::string PendingEntry(const PendingReason& reason) {
  const std::string who =
      reason.pods == 1 ? reason.example : fmt::format("{}, such as {}", Counted(reason.pods, "pod"), reason.example);
  const std::vector<NodeRefusal> refusals = RefusalsIn(reason.message);
  if (refusals.empty()) {
    return Paragraph("  ", who) +
           Paragraph("    ", reason.message.empty() ? "not yet tried by the scheduler" : reason.message);
  }
  Table table({{.align = Align::kRight}, {}});
  for (const NodeRefusal& refusal : refusals) table.Add({Counted(refusal.nodes, "node"), refusal.reason});
  // What the scheduler could not know follows its message, on a line of its own.
  const std::size_t end = reason.message.find('\n');
  const std::string note = end == std::string::npos ? "" : Paragraph("    ", reason.message.substr(end + 1));
  return Paragraph("  ", who) + table.Format(4) + note;
}

std::string PendingSection(std::span<const PendingReason> reasons, std::string_view explain_command) {
  if (reasons.empty()) return "";
  const auto refusals = std::ranges::count_if(reasons, &PendingReason::is_refusal);
  const std::string_view state = refusals == 0                     ? "Pending"
                                 : refusals == std::ssize(reasons) ? "Refused by the API server"
                                                                   : "Pending, or refused by the API server,";
  std::string text = fmt::format("\n{} at the end\n", state);
  const std::size_t shown = std::min(reasons.size(), kMostPendingReasons);
  for (const PendingReason& reason : reasons.first(shown)) text += PendingEntry(reason);
  std::uint64_t others = 0;
  for (const PendingReason& reason : reasons.subspan(shown)) others += reason.pods;
  if (others > 0) {
    text +=
        fmt::format("  and {}, for {}\n", Counted(others, "more pod"), Counted(reasons.size() - shown, "other reason"));
  }
  const PendingReason& first = reasons.front();
  return text + fmt::format("\n  To see why, and what would start a {0}:\n    {1} --{0} {2}\n",
                            first.job.empty() ? "pod" : "job", Harmless(explain_command),
                            ShellQuote(first.job.empty() ? first.example : first.job));
}

std::string FailureHint(const RunResult& result, std::string_view explain_command) {
  // With Pending pods, it is those that explain would pick.
  if (!result.pending.empty()) return "";
  if (result.metrics.Total(Metric::kPodsFailed) <= result.metrics.Total(Metric::kPreemptions)) return "";
  return fmt::format("\n  To see why a pod failed on its node:\n    {}\n", Harmless(explain_command));
}

std::string ExpectationSection(std::span<const ExpectationResult> expectations) {
  if (expectations.empty()) return "";
  const auto met = std::ranges::count_if(expectations, &ExpectationResult::met);
  std::string text = fmt::format("\nExpectations: {} of {} met\n", met, expectations.size());
  for (const ExpectationResult& expectation : expectations) {
    if (expectation.met) continue;
    text += Paragraph("  MISSED  ", fmt::format("{}: {}", expectation.place, expectation.description));
  }
  return text;
}

std::string StorageLine(const SummaryContext& context) {
  if (!context.run_id) return "\nNot stored.\n";
  return fmt::format("\nStored as run {} in {}\n", *context.run_id, Harmless(context.database));
}

}  // namespace

bool AreWaitsOpen(const Metrics& metrics) {
  return metrics.Total(Metric::kJobsNeverStarted) + metrics.Total(Metric::kPodsPending) > 0;
}

std::string DescribeHoldUp(const RunResult& result) {
  constexpr double kShareOfMeanWait = 0.1;
  const ComponentUse* const limit = BindingComponent(result.components);
  const double noticeable =
      std::max(kNoticeableHoldSeconds, kShareOfMeanWait * result.metrics[Metric::kWaitMean].value_or(0));
  if (limit == nullptr || limit->longest_held_s < noticeable) return "";
  return fmt::format("{} waited up to {} for {} ({})", Counted(limit->pods_held, "pod"), Time(limit->longest_held_s),
                     LimitInWords(*limit), limit->setting);
}

std::string FormatGuesses(std::span<const std::string> warnings) {
  std::string text;
  for (const std::string& finding : GuessFindings(warnings)) text += Paragraph("", finding) + '\n';
  return text;
}

std::string FormatSummary(const RunResult& result, const SummaryContext& context) {
  return fmt::format(
      "{}{}\n{}{}{}{}", FormatGuesses(result.warnings), Heading(result, context),
      Figures(result) + LedgerSection(result.metrics, context.warmup) + ResourceSection(result) + context.groups,
      PendingSection(result.pending, context.explain_command) + FailureHint(result, context.explain_command),
      ExpectationSection(result.expectations), StorageLine(context));
}

}  // namespace fakefleet

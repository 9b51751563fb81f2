#include "reports/text/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "models/core/time.h"
#include "reports/text/scheduler_message.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostPendingReasons = 3;

std::uint64_t Whole(double value) { return static_cast<std::uint64_t>(std::llround(value)); }
std::string Number(double value) { return WithCommas(Whole(value)); }
std::string Time(double seconds) { return FormatDuration(FromSeconds(seconds)); }

double ValueOrZero(const Metrics& metrics, std::string_view name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? 0 : found->second;
}

// A list of phrases, each about one metric, which passes over the metrics that the run lacks.
class Phrases {
 public:
  using Formatter = std::string (*)(double);

  explicit Phrases(const Metrics& metrics) : metrics_(&metrics) {}

  Phrases& Add(std::string_view metric, Formatter formatter, fmt::format_string<std::string> phrase) {
    if (const auto found = metrics_->find(metric); found != metrics_->end()) {
      phrases_.push_back(fmt::format(phrase, formatter(found->second)));
    }
    return *this;
  }
  Phrases& AddUnlessZero(std::string_view metric, Formatter formatter, fmt::format_string<std::string> phrase) {
    return ValueOrZero(*metrics_, metric) == 0 ? *this : Add(metric, formatter, phrase);
  }
  [[nodiscard]] std::string Joined() const { return fmt::to_string(fmt::join(phrases_, ", ")); }

 private:
  const Metrics* metrics_;
  std::vector<std::string> phrases_;
};

std::string Heading(const RunResult& result, const RunContext& context) {
  const auto simulated = result.metrics.find("simulated_s");
  const std::string what = context.scenario.empty() ? "Ran" : fmt::format("Ran {}", context.scenario);
  const std::string span = simulated == result.metrics.end() ? "" : Time(simulated->second) + " of cluster time ";
  return Paragraph(
      "", fmt::format("{} under {}, seed {}: {}in {}", what, result.policy, context.seed, span, Time(context.wall_s)));
}

std::string ClusterLine(const Metrics& metrics) {
  return Phrases(metrics)
      .Add(
          "nodes", [](double count) { return Counted(Whole(count), "node"); }, "{}")
      .Add(
          "gpus", [](double count) { return count == 0 ? "no GPUs" : Counted(Whole(count), "GPU"); }, "{}")
      .Joined();
}

std::string PodsLine(const Metrics& metrics) {
  const std::string phases = Phrases(metrics)
                                 .AddUnlessZero("pods_succeeded", Number, "{} Succeeded")
                                 .AddUnlessZero("pods_failed", Number, "{} Failed")
                                 .AddUnlessZero("pods_running", Number, "{} Running")
                                 .AddUnlessZero("pods_pending", Number, "{} Pending")
                                 .Joined();
  if (phases.empty()) return "none";
  const std::uint64_t preemptions = Whole(ValueOrZero(metrics, "preemptions"));
  return preemptions == 0 ? phases : fmt::format("{}; {}", phases, Counted(preemptions, "preemption"));
}

std::string WaitsLine(const Metrics& metrics) {
  return Phrases(metrics)
      .Add("wait_p50_s", Time, "median {}")
      .Add("wait_mean_s", Time, "mean {}")
      .Add("wait_p95_s", Time, "p95 {}")
      .Add("wait_p99_s", Time, "p99 {}")
      .Joined();
}

std::string TimesLine(const Metrics& metrics) {
  return Phrases(metrics)
      .Add("last_bind_s", Time, "last pod placed at {}")
      .AddUnlessZero("makespan_s", Time, "last job finished at {}")
      .Joined();
}

std::string GpuLine(const Metrics& metrics) {
  if (ValueOrZero(metrics, "gpus") == 0) return "";
  return Phrases(metrics)
      .Add("gpu_allocation", Percent, "{} on average")
      .Add("gpu_allocation_final", Percent, "{} at the end")
      .Joined();
}

std::string LoadLine(const Metrics& metrics) {
  const double load = ValueOrZero(metrics, "offered_load");
  if (load == 0) return "";
  const std::string line = fmt::format("jobs ask for {} of the cluster's GPU time", Percent(load));
  return load > 1 ? line + ", so waits grow with the length of the run" : line;
}

std::string Figures(const Metrics& metrics) {
  std::string text;
  const auto add = [&text](std::string_view label, const std::string& line) {
    if (!line.empty()) text += Paragraph(fmt::format("  {:<13}", label), line);
  };
  add("Cluster", ClusterLine(metrics));
  add("Pods", PodsLine(metrics));
  add("Waits", WaitsLine(metrics));
  add("Timeline", TimesLine(metrics));
  add("GPUs in use", GpuLine(metrics));
  add("Load", LoadLine(metrics));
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
  return Paragraph("  ", who) + table.Format(4);
}

std::string PendingSection(std::span<const PendingReason> reasons, std::string_view explain_command) {
  if (reasons.empty()) return "";
  std::string text = "\nPending at the end\n";
  const std::size_t shown = std::min(reasons.size(), kMostPendingReasons);
  for (const PendingReason& reason : reasons.first(shown)) text += PendingEntry(reason);
  std::uint64_t others = 0;
  for (const PendingReason& reason : reasons.subspan(shown)) others += reason.pods;
  if (others > 0) {
    text +=
        fmt::format("  and {}, for {}\n", Counted(others, "more pod"), Counted(reasons.size() - shown, "other reason"));
  }
  return text + fmt::format("\n  To see why, and what would start a pod:\n    {} --pod {}\n", Harmless(explain_command),
                            ShellQuote(reasons.front().example));
}

std::string FailureHint(const RunResult& result, std::string_view explain_command) {
  // With Pending pods, it is those that explain would pick.
  if (!result.pending.empty()) return "";
  if (ValueOrZero(result.metrics, "pods_failed") <= ValueOrZero(result.metrics, "preemptions")) return "";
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

std::string StorageLine(const RunContext& context) {
  if (!context.run_id) return "\nNot stored.\n";
  return fmt::format("\nStored as run {} in {}\n", *context.run_id, Harmless(context.database));
}

}  // namespace

std::string FormatSummary(const RunResult& result, const RunContext& context) {
  return fmt::format(
      "{}\n{}{}{}{}", Heading(result, context), Figures(result.metrics),
      PendingSection(result.pending, context.explain_command) + FailureHint(result, context.explain_command),
      ExpectationSection(result.expectations), StorageLine(context));
}

}  // namespace fakefleet

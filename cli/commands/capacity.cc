#include "reports/analysis/capacity.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/commands/commands.h"
#include "cli/scale/flags.h"
#include "cli/sweep/sweep.h"
#include "models/core/ascii.h"
#include "models/scenario/trace.h"
#include "reports/page/page.h"
#include "reports/text/summary.h"

namespace fakefleet {
namespace {

// 10% or 0.1
double ReadRisk(const std::string& text) {
  constexpr double kLeast = 0.001, kMost = 0.5;
  const bool is_percent = text.ends_with('%');
  const double risk =
      ascii::ParseDouble(text.substr(0, text.size() - (is_percent ? 1 : 0))).value_or(0) / (is_percent ? 100 : 1);
  if (risk < kLeast || risk > kMost) {
    throw UsageError(
        fmt::format("--risk cannot be '{}'; give the chance of a miss that you accept, from 0.1% to 50%", text));
  }
  return risk;
}

CapacityQuestion ReadQuestion(const Arguments& arguments) {
  const std::vector<std::string> ranges = arguments.Values("vary");
  if (ranges.size() != 1) throw UsageError("capacity needs one --vary PATH=LO..HI, such as pools.train.count=1..512");
  const Varied varied = ParseVaried(ranges.front());
  const std::string_view range = varied.values.front();
  const std::size_t dots = range.find("..");
  const auto low = ascii::ParseInteger<std::uint32_t>(range.substr(0, dots));
  const auto high = ascii::ParseInteger<std::uint32_t>(dots == std::string_view::npos ? "" : range.substr(dots + 2));
  if (varied.values.size() > 1 || !low || !high || *low > *high) {
    throw UsageError(fmt::format("--vary '{}' needs a range of whole numbers, the lower first, such as {}=1..512",
                                 ranges.front(), varied.path));
  }
  CapacityQuestion question{.path = varied.path, .low = *low, .high = *high};
  question.targets = ParseEach(arguments, "target", ParseTarget);
  if (question.targets.empty()) throw UsageError("capacity needs a target, such as --target 'wait_p95_s<=1h'");
  if (const auto risk = arguments.Value("risk")) question.risk = ReadRisk(*risk);
  const std::optional<std::uint64_t> seeds = GivenSeeds(arguments);
  question.rounds = seeds ? std::vector{*seeds} : RoundsFor(question.risk);
  return question;
}

SweepCase CaseFor(const Arguments& arguments, const CapacityQuestion& question, std::int64_t value) {
  SweepCase one{.number = static_cast<std::uint64_t>(value - question.low),
                .arm = arguments.Value("policy").value_or(""),
                .point = {{question.path, std::to_string(value)}},
                .settings = {fmt::format("{}={}", question.path, value)}};
  if (!one.arm.empty()) one.settings.push_back("policy=" + one.arm);
  return one;
}

// Whether the workload is stated as a share of the cluster's GPUs.
bool GrowsWithCluster(const Workload& workload) {
  return workload.trace ? workload.trace->saturate.has_value() : std::holds_alternative<LoadArrival>(workload.arrival);
}

void RefuseGrowingWork(const Scenario& scenario, const CapacityQuestion& question, Sweep& sweep) {
  const auto growing = std::ranges::find_if(scenario.workloads, GrowsWithCluster);
  if (!question.path.starts_with("pools") || growing == scenario.workloads.end()) return;
  sweep.Guess({.field = "workloads." + growing->name,
               .problem = fmt::format(
                   "its demand is a load, which is a share of the cluster, so the work grows with {}", question.path),
               .fix = growing->trace ? "remove `saturate`, so that the trace's jobs are the demand"
                                     : "state it as a rate, such as arrival: {poisson: 30/h}"});
}

void CheckFilters(const CapacityQuestion& question, const CapacityPoints& points) {
  for (std::size_t i = 0; i < question.targets.size() && !points.empty(); ++i) {
    if (std::ranges::any_of(points, [&](const auto& point) { return !point.second.outcomes[i].empty(); })) continue;
    throw UsageError(fmt::format("--target '{}': its filter matches no job; check it against the workloads",
                                 question.targets[i].text));
  }
}

ExitStatus Capacity(const Arguments& arguments, const Console& console) {
  CapacityQuestion question = ReadQuestion(arguments);
  const SweepInput input(arguments, console);
  const Scenario largest = input.With(CaseFor(arguments, question, question.high).settings);
  for (const Workload& workload : largest.workloads) {
    if (workload.copies && IsFinite(workload)) question.finite_workloads.insert(workload.name);
  }
  Sweep sweep(arguments, console, input,
              {.kind = "capacity", .question = QuestionJson(question), .default_seeds = question.rounds.back()});
  RefuseGrowingWork(largest, question, sweep);

  CapacityPoints points;
  std::set<std::uint64_t> added;
  SearchCapacity(question, points, [&](const std::vector<std::int64_t>& values, std::uint64_t seeds) {
    std::vector<SweepCase> cases;
    cases.reserve(values.size());
    for (const std::int64_t value : values) cases.push_back(CaseFor(arguments, question, value));
    sweep.Run(cases, seeds);
    std::vector<StoredRun> runs = sweep.Runs();
    std::erase_if(runs, [&](const StoredRun& run) { return !added.insert(run.info.sweep->index).second; });
    if (!runs.empty()) AddCapacityRuns(question, sweep.store(), runs, points);
    CheckFilters(question, points);
  });
  console.Print(arguments.Has("json") ? CapacityJson(question, points, sweep.warnings())
                                      : FormatGuesses(sweep.warnings()) + page::ToText(CapacityPage(question, points)));
  return sweep.Finish(SmallestPassing(points) ? ExitStatus::kDone : ExitStatus::kMissed);
}

}  // namespace

Command CapacityCommand() {
  return {
      .name = "capacity",
      .operands = "INPUT...",
      .summary = "Find the smallest size that meets every target",
      .description =
          "Searches a range for the smallest whole value that misses a target, or is overloaded, with a chance of at "
          "most --risk. Without --seeds it adds seeds near the answer until it can tell, up to 150 at the default "
          "risk. "
          "The exit status is 1 if no value passes.",
      .flags = WithSweepFlags({
          {.name = "vary",
           .value = "PATH=LO..HI",
           .help = "A field under the Scenario's spec, and its range.",
           .repeats = true},
          {.name = "target",
           .value = "TARGET",
           .help = "A metric and its bound: 'wait_p95_s<=1h', 'wait_p95_s{gpus>=64}<=4h'. May be repeated.",
           .repeats = true},
          {.name = "risk", .value = "SHARE", .help = "The chance of missing a target that you accept (default: 10%)."},
          {.name = "policy", .value = "NAME", .help = "The scheduling policy."},
      }),
      .examples = {{.purpose = "Find how many nodes keep waits under an hour",
                    .line =
                        "fakefleet capacity scenario.yaml --vary pools.train.count=1..512 --target 'wait_p95_s<=1h'"}},
      .run = Capacity};
}

}  // namespace fakefleet

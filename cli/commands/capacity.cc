#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/scale/growth.h"
#include "cli/sweep/sweep.h"
#include "cli/sweep/whole_number.h"
#include "reports/analysis/scaling_json.h"
#include "reports/page/write.h"

namespace fakefleet {
namespace {

CapacityQuestion ReadQuestion(const Arguments& arguments) {
  const std::vector<std::string> ranges = arguments.Values("vary");
  if (ranges.size() != 1) throw UsageError("capacity needs one --vary PATH=LO..HI, such as pools.train.count=1..512");
  const Varied varied = ParseVaried(ranges.front());
  const std::string_view range = varied.values.front();
  const std::size_t dots = range.find("..");
  const auto low = ParseWholeNumber(range.substr(0, dots));
  const auto high = ParseWholeNumber(dots == std::string_view::npos ? "" : range.substr(dots + 2));
  if (varied.values.size() > 1 || !low || !high || *low > *high) {
    throw UsageError(fmt::format("--vary '{}' needs a range of whole numbers, the lower first, such as {}=1..512",
                                 ranges.front(), varied.path));
  }
  CapacityQuestion question{.path = varied.path, .low = *low, .high = *high};
  for (const std::string& text : arguments.Values("target")) {
    try {
      question.targets.push_back(ParseTarget(text, ParseSeconds));
    } catch (const BadTarget& bad) {
      throw UsageError(fmt::format("--target '{}': {}", text, bad.what()));
    }
  }
  if (question.targets.empty()) throw UsageError("capacity needs a target, such as --target 'wait_p95_s<=1h'");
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

void WarnOfGrowingWork(const Scenario& scenario, CapacityQuestion& question) {
  const auto growing = std::ranges::find_if(scenario.workloads, GrowsWithCluster);
  if (!question.path.starts_with("pools") || growing == scenario.workloads.end()) return;
  question.warnings.push_back(fmt::format(
      "The workload {} is stated as a load, so its work grows with {}. To size a cluster for fixed demand, give it a "
      "rate, such as arrival: {{poisson: 30/h}}.",
      growing->name, question.path));
}

void CheckFilters(const CapacityQuestion& question, const CapacityPoints& points) {
  for (std::size_t i = 0; i < question.targets.size() && !points.empty(); ++i) {
    if (std::ranges::any_of(points, [&](const auto& point) { return point.second.outcomes[i].matches_jobs; })) continue;
    throw UsageError(fmt::format("--target '{}': its filter matches no job; check it against the workloads",
                                 question.targets[i].text));
  }
}

ExitStatus Capacity(const Arguments& arguments, const Console& console) {
  constexpr std::uint64_t kSeeds = 3;
  CapacityQuestion question = ReadQuestion(arguments);
  const InputPreview input(arguments, console);
  WarnOfGrowingWork(input.With(CaseFor(arguments, question, question.high).settings), question);
  console.Warn(question.warnings);

  Sweep sweep(arguments, input.console(),
              {.kind = "capacity", .question = QuestionJson(question), .default_seeds = kSeeds});
  CapacityPoints points;
  std::set<std::int64_t> tried;
  SearchCapacity(question, [&](const std::vector<std::int64_t>& values) -> const CapacityPoints& {
    std::vector<SweepCase> cases;
    for (const std::int64_t value : values) {
      if (tried.insert(value).second) cases.push_back(CaseFor(arguments, question, value));
    }
    if (cases.empty()) return points;
    sweep.Run(cases);
    // An interrupted search may have left other values half done. They count once they are asked for again.
    std::vector<StoredRun> runs = sweep.Runs();
    std::erase_if(runs, [&](const StoredRun& run) {
      const auto value = ParseWholeNumber(run.info.sweep->point.front().second);
      return !value || !tried.contains(*value);
    });
    JudgeCapacity(question, sweep.store(), runs, points);
    CheckFilters(question, points);
    return points;
  });
  console.Print(arguments.Has("json") ? CapacityJson(question, points, sweep.warnings())
                                      : page::ToText(CapacityPage(question, points)));
  return sweep.Finish(SmallestPassing(points) ? ExitStatus::kDone : ExitStatus::kMissed);
}

}  // namespace

Command CapacityCommand() {
  return {
      .name = "capacity",
      .operands = "INPUT...",
      .summary = "Find the smallest size that meets every target",
      .description =
          "Searches a range for the smallest whole value that meets every target in every seed, and shows its "
          "neighbours. An overloaded value never passes. The exit status is 1 if none does.",
      .flags = WithSweepFlags({
          {.name = "vary",
           .value = "PATH=LO..HI",
           .help = "A field under the Scenario's spec, and its range.",
           .repeats = true},
          {.name = "target",
           .value = "TARGET",
           .help = "A metric and its bound: 'wait_p95_s<=1h', 'wait_p95_s{gpus>=64}<=4h'. May be repeated.",
           .repeats = true},
          {.name = "policy", .value = "NAME", .help = "The scheduling policy."},
      }),
      .examples = {{.purpose = "Find how many nodes keep waits under an hour",
                    .line =
                        "fakefleet capacity scenario.yaml --vary pools.train.count=1..512 --target 'wait_p95_s<=1h'"}},
      .run = Capacity};
}

}  // namespace fakefleet

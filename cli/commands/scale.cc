#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/scale/flags.h"
#include "cli/scale/growth.h"
#include "cli/sweep/sweep.h"
#include "models/core/ascii.h"
#include "reports/analysis/scaling.h"
#include "reports/page/page.h"
#include "reports/text/summary.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

std::vector<Varied> ReadGrid(const Arguments& arguments) {
  std::vector<Varied> grid;
  for (const std::string& text : arguments.Values("vary")) {
    Varied varied = ParseVaried(text);
    if (std::ranges::count(grid, varied.path, &Varied::path) > 0 ||
        (varied.path == "policy" && arguments.Has("policy"))) {
      throw UsageError(fmt::format("{} is varied twice; list its values once", varied.path));
    }
    if (const std::string& first = varied.values.front();
        ascii::ParseDouble(first.substr(0, first.find(".."))) && first.find("..") != std::string::npos) {
      throw UsageError(
          "scale takes a list of values, such as 8,16,32; it is 'fakefleet capacity' that searches a range");
    }
    grid.push_back(std::move(varied));
  }
  if (grid.empty()) throw UsageError("nothing to vary; add --vary PATH=V1,V2, such as pools.train.count=8,16,32");
  return grid;
}

ScalingQuestion QuestionFor(const std::vector<Varied>& grid) {
  for (const Varied& varied : grid) {
    ScalingQuestion question{.axis = varied.path};
    for (const std::string& value : varied.values) {
      const std::optional<double> number = ascii::ParseDouble(value);
      if (const auto size = number ? number : ParseSeconds(value)) question.sizes[value] = *size;
      question.axis_is_time = question.axis_is_time || !number;
    }
    if (question.sizes.size() == varied.values.size()) return question;
  }
  return {};
}

std::vector<SweepCase> CasesOf(const Arguments& arguments, const std::vector<Varied>& grid) {
  constexpr std::size_t kMostCases = 100'000;
  std::vector<SweepCase> cases;
  if (const auto policies = arguments.Value("policy")) {
    for (const std::string& policy : SplitValues("policy", *policies)) {
      cases.push_back({.arm = policy, .settings = {"policy=" + policy}});
    }
  } else {
    cases.emplace_back();
  }
  for (const Varied& varied : grid) {
    if (cases.size() * varied.values.size() > kMostCases) {
      throw UsageError(fmt::format("the grid has over {} points; vary fewer values", WithCommas(kMostCases)));
    }
    std::vector<SweepCase> wider;
    for (const SweepCase& narrow : cases) {
      for (const std::string& value : varied.values) {
        SweepCase& added = wider.emplace_back(narrow);
        added.number = wider.size() - 1;
        added.point.emplace_back(varied.path, value);
        added.settings.push_back(varied.path + "=" + value);
      }
    }
    cases = std::move(wider);
  }
  return cases;
}

void CheckGrowth(const ScalingQuestion& question) {
  if (question.axis.empty() || question.axis_is_time || question.axis.starts_with("workloads") ||
      std::ranges::any_of(question.sizes, [](const auto& size) { return size.second <= 0; })) {
    throw UsageError("--grow needs the first varied number to be a size above 0, as in --vary pools.train.count=8,16");
  }
}

double SizeOf(const SweepCase& one, const ScalingQuestion& question) {
  return question.sizes.at(std::ranges::find(one.point, question.axis, &GridPoint::value_type::first)->second);
}

// Grows each case if asked to, and notes what its report will need.
void Prepare(const SweepInput& input, std::vector<SweepCase>& cases, ScalingQuestion& question) {
  std::set<std::string> fixed;
  for (SweepCase& one : cases) {
    const Scenario scenario = input.With(one.settings);
    const bool is_paced = scenario.control_plane == ControlPlane::kReal;
    question.rules[CaseName(one.arm, one.point)] = {
        .requests_per_second = is_paced ? std::max(scenario.scheduler.requests_per_second, 0.0) : 0,
        .has_quotas = scenario.queues || scenario.kueue || scenario.volcano};
    if (!question.grows) continue;
    Growth growth =
        GrowWorkloads(input, one.settings, scenario, SizeOf(one, question) / SizeOf(cases.front(), question));
    if (!growth.grows_anything) {
      throw UsageError(
          "--grow finds nothing to grow; put the jobs or traces under the Scenario's workloads, with names");
    }
    one.settings.insert(one.settings.end(), growth.settings.begin(), growth.settings.end());
    fixed.merge(growth.fixed);
  }
  if (fixed.empty()) return;
  question.warnings.push_back(fmt::format(
      "--grow leaves {} unchanged, such as {}: only named entries of the Scenario's workloads grow, and traces only if "
      "their jobs arrive over time.",
      Counted(fixed.size(), "workload"), *fixed.begin()));
}

ExitStatus Scale(const Arguments& arguments, const Console& console) {
  const std::vector<Varied> grid = ReadGrid(arguments);
  ScalingQuestion question = QuestionFor(grid);
  question.grows = arguments.Has("grow");
  if (question.grows) CheckGrowth(question);
  std::vector<SweepCase> cases = CasesOf(arguments, grid);
  const SweepInput input(arguments, console);
  Prepare(input, cases, question);
  console.Warn(question.warnings);

  Sweep sweep(arguments, console, input, {.kind = "scale", .question = QuestionJson(question), .cases = cases.size()});
  sweep.Run(cases);
  if (sweep.is_sharded()) return sweep.Finish();
  const std::vector<StoredRun> runs = sweep.Runs();
  const Scaling scaling = AnalyseScaling(sweep.store(), runs);
  console.Print(arguments.Has("json") ? ScalingJson(scaling, sweep.warnings())
                                      : FormatGuesses(sweep.warnings()) + page::ToText(ScalingPage(scaling)));
  return sweep.Finish();
}

}  // namespace

Command ScaleCommand() {
  return {
      .name = "scale",
      .operands = "INPUT...",
      .summary = "Sweep over sizes, find the knee and name the limit there",
      .description =
          "Runs the input at every combination of the varied values. It reports waits, binds per second, the time to "
          "start everything, GPU use and training throughput against the first varied number.",
      .flags = WithSweepFlags({
          {.name = "vary",
           .value = "PATH=V1,V2",
           .help = "A field under the Scenario's spec, and its values. Repeat it for a grid.",
           .repeats = true},
          {.name = "grow",
           .help = "Grow the workloads in proportion to the first varied number. As written, they go with its first "
                   "value."},
          {.name = "policy", .value = "A,B", .help = "The scheduling policies, a curve for each."},
      }),
      .examples = {{.purpose = "See where a growing cluster stops keeping up",
                    .line = "fakefleet scale scenario.yaml --vary pools.train.count=16,64,256 --grow"},
                   {.purpose = "Compare two policies as the load rises",
                    .line = "fakefleet scale scenario.yaml --vary workloads.train.arrival.load=0.5,0.7,0.9 "
                            "--policy gang,kube-default --seeds 5"}},
      .run = Scale};
}

}  // namespace fakefleet

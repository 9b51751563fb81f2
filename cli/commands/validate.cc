#include <fmt/format.h>

#include <utility>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "reports/text/table.h"
#include "reports/text/words.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

std::string NodesRead(const Scenario& scenario) {
  std::uint64_t nodes = 0;
  std::uint64_t pools = 0;
  for (const NodeGroup& group : scenario.node_groups) {
    nodes += group.count;
    pools += group.is_pool ? 1 : 0;
  }
  return pools == 0 ? WithCommas(nodes) : fmt::format("{} ({})", WithCommas(nodes), Counted(pools, "pool"));
}

std::string PodsRead(const Scenario& scenario) {
  std::uint64_t pods = 0;
  std::uint64_t streams = 0;
  for (const Workload& workload : scenario.workloads) {
    if (!workload.count) ++streams;
    const std::vector<JobVariant> copies{{workload.job, static_cast<double>(workload.count.value_or(0))}};
    for (const JobVariant& kind : workload.trace ? workload.mix : copies) {
      pods += static_cast<std::uint64_t>(kind.weight) * kind.job->pods_at_once();
    }
  }
  if (streams == 0) return WithCommas(pods);
  return fmt::format("{}{} without a count, arriving until the run ends", pods == 0 ? "" : WithCommas(pods) + ", and ",
                     Counted(streams, "workload"));
}

// Some mistakes, such as an unknown policy, show only when a run is set up.
std::vector<std::string> StartWithoutWork(Scenario& scenario) {
  // Set aside rather than left out of a copy, which would double the memory that a dump takes.
  std::vector<Workload> workloads = std::exchange(scenario.workloads, {});
  std::vector<Expectation> expectations = std::exchange(scenario.expectations, {});
  NullRecorder nowhere;
  RunResult result = Simulate(scenario, {}, nowhere);
  scenario.workloads = std::move(workloads);
  scenario.expectations = std::move(expectations);
  return std::move(result.warnings);
}

ExitStatus Validate(const Arguments& arguments, const Console& console) {
  LoadedScenario loaded = LoadInput(arguments, console, {.strict = arguments.Has("strict"), .skip_digest = true});
  Scenario& scenario = loaded.scenario;
  const std::size_t warnings = AddWarnings(loaded, StartWithoutWork(scenario), console).size();

  Table table({{}, {}});
  if (!scenario.name.empty()) table.Add({"Scenario", scenario.name});
  table.Add({"Nodes", NodesRead(scenario)});
  table.Add({"Pods", PodsRead(scenario)});
  if (!scenario.expectations.empty()) table.Add({"Expectations", WithCommas(scenario.expectations.size())});
  const std::string caveat = warnings == 0 ? "" : fmt::format(", with {} (above)", Counted(warnings, "warning"));
  console.Print(fmt::format("The input is valid{}.\n{}", caveat, table.Format(2)));
  return ExitStatus::kDone;
}

}  // namespace

Command ValidateCommand() {
  return {
      .name = "validate",
      .operands = "INPUT...",
      .summary = "Check the input, and list what in it is not modelled",
      .description =
          "Reports every mistake with its file, line and field, and warns of every field or kind that could affect "
          "placement but is not modelled. The exit status is 2 if there are mistakes, or guesses that can change the "
          "answer; warnings leave it 0, unless --fail-on-warning makes it 1.",
      .flags = WithScenarioFlags(
          {{.name = "strict",
            .help = "Also refuse what an API server would, such as an unknown field, where it changes no answer."}}),
      .examples = {{.purpose = "Check a folder of manifests", .line = "fakefleet validate manifests/ --strict"}},
      .run = Validate};
}

}  // namespace fakefleet

#include "reports/render/render.h"

#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "reports/text/summary.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

ExitStatus Render(const Arguments& arguments, const Console& console) {
  const std::optional<SimTime> at = ChosenInstant(arguments);
  const std::optional<std::string> output = arguments.Value("output");
  const LoadedScenario loaded =
      LoadInput(arguments, console, {.allow_guesses = !at, .keep_manifests = output.has_value()});
  const Snapshot snapshot = at ? SnapshotAt(loaded.scenario, *at) : Expand(loaded.scenario);
  console.Warn(snapshot.warnings);
  if (output) {
    const ListFormat format = output == "json" ? ListFormat::kJson : ListFormat::kYaml;
    WriteManifests(loaded.scenario, snapshot, format, *console.out);
  } else {
    console.Print((at ? FormatGuesses(loaded.warnings) : "") + FormatSnapshot(snapshot, at.has_value()));
  }
  return ExitStatus::kDone;
}

}  // namespace

Command RenderCommand() {
  return {.name = "render",
          .operands = "INPUT...",
          .summary = "Print the Nodes and Pods that the input expands to",
          .description =
              "Expands pools and workloads into Nodes and Pods, and prints them as tables or as a List that an API "
              "server accepts and that fakefleet reads back.",
          .flags = WithScenarioFlags({
              {.name = "output",
               .letter = 'o',
               .value = "yaml|json",
               .help = "Print a Kubernetes List instead of tables.",
               .choices = {"yaml", "json"}},
              {.name = "at", .value = "TIME", .help = "Simulate up to this time, and show how things stand then."},
          }),
          .examples = {{.purpose = "See the cluster two hours in", .line = "fakefleet render scenario.yaml --at 2h"},
                       {.purpose = "Write out the manifests", .line = "fakefleet render scenario.yaml -o yaml"}},
          .run = Render};
}

}  // namespace fakefleet

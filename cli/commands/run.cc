#include <algorithm>
#include <chrono>
#include <optional>

#include "cli/commands/commands.h"
#include "cli/extenders/client.h"
#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/progress.h"
#include "cli/version.h"
#include "reports/store/store.h"
#include "reports/text/summary.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

struct FinishedRun {
  RunResult result;
  double wall_s = 0;
  std::optional<std::int64_t> run_id;
};

FinishedRun RunInto(Recorder& recorder, const Scenario& scenario, const Arguments& arguments, const Console& console) {
  const auto start = std::chrono::steady_clock::now();
  ProgressWatcher watcher(console);
  const RunOptions options = WithExtenderClient(watcher.Options(arguments.Has("verify")), arguments);
  FinishedRun run{.result = Simulate(scenario, options, recorder)};
  run.wall_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return run;
}

FinishedRun RunAndStore(const LoadedScenario& loaded, const std::optional<Store>& store, const Arguments& arguments,
                        const Console& console) {
  if (!store) {
    NullRecorder nowhere;
    FinishedRun run = RunInto(nowhere, loaded.scenario, arguments, console);
    run.result.warnings = AddWarnings(loaded, run.result.warnings, console);
    return run;
  }
  const InterruptGuard guard;
  RunWriter writer(*store);
  FinishedRun run = RunInto(writer, loaded.scenario, arguments, console);
  run.result.warnings = AddWarnings(loaded, run.result.warnings, console);
  ThrowIfInterrupted();
  run.run_id = writer.Commit({.scenario = loaded.scenario.name,
                              .policy = run.result.policy,
                              .seed = loaded.scenario.seed,
                              .parameters = SettingsJson(Settings(arguments)),
                              .input_digest = loaded.digest,
                              .version = std::string(Version()),
                              .wall_s = run.wall_s,
                              .command_line = ShellLine(arguments.words)},
                             run.result);
  return run;
}

std::optional<Store> ChosenStore(const Arguments& arguments) {
  if (!arguments.Has("no-db")) return Store(arguments.Value("db").value_or("fakefleet.db"));
  if (arguments.Has("db")) throw UsageError("--db and --no-db contradict each other; leave one out");
  return std::nullopt;
}

ExitStatus Run(const Arguments& arguments, const Console& console) {
  const std::optional<Store> store = ChosenStore(arguments);
  const LoadedScenario loaded = LoadInput(arguments, console, LoadOptionsForExtenders(arguments));
  const FinishedRun run = RunAndStore(loaded, store, arguments, console);
  if (arguments.Has("json")) {
    console.Print(RunJson(run.result, loaded.scenario.seed, run.run_id));
  } else {
    console.Print(FormatSummary(run.result, {.scenario = loaded.scenario.name,
                                             .seed = loaded.scenario.seed,
                                             .warmup = loaded.scenario.warmup,
                                             .wall_s = run.wall_s,
                                             .explain_command = SameInputFor("explain", arguments),
                                             .database = store ? store->path() : "",
                                             .run_id = run.run_id}));
  }
  const bool met = std::ranges::all_of(run.result.expectations, &ExpectationResult::met);
  return met ? ExitStatus::kDone : ExitStatus::kMissed;
}

}  // namespace

Command RunCommand() {
  return {
      .name = "run",
      .operands = "INPUT...",
      .summary = "Simulate, store the results in SQLite and print a summary",
      .description =
          "Schedules the input's pods on its nodes in virtual time, adds the run to a SQLite database and prints a "
          "summary. The exit status is 1 if the scenario's expectations are missed.",
      .flags = WithScenarioFlags({
          {.name = "db", .value = "FILE", .help = "The database that gains this run (default: fakefleet.db)."},
          {.name = "no-db", .help = "Store nothing."},
          {.name = "json", .help = "Print the metrics and warnings as JSON instead of a summary."},
          {.name = "verify", .help = "Check every decision against a plain scan of all nodes. Slower, same results."},
          ContactExtendersFlag(),
      }),
      .examples = {{.purpose = "Run a scenario", .line = "fakefleet run scenario.yaml"},
                   {.purpose = "Try it with a larger pool",
                    .line = "fakefleet run scenario.yaml --set pools.train.count=512"},
                   {.purpose = "See whether a pod fits a live cluster",
                    .line = "kubectl get nodes,pods -A -o json | fakefleet run - pod.yaml --no-db"}},
      .run = Run};
}

}  // namespace fakefleet

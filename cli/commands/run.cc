#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cli/commands/commands.h"
#include "cli/database.h"
#include "cli/extenders/client.h"
#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/progress.h"
#include "cli/report_file.h"
#include "reports/analysis/run_charts.h"
#include "reports/store/store.h"
#include "reports/text/summary.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

StoredRun RunInto(Recorder& recorder, const LoadedScenario& loaded, const Arguments& arguments,
                  const Console& console) {
  std::optional<ProgressWatcher> watcher(std::in_place, console);
  StoredRun run = RunToStore(loaded.scenario, loaded.digest,
                             WithExtenderClient(watcher->Options(arguments.Has("verify")), arguments), recorder);
  watcher.reset();  // Its line goes before the warnings come.
  run.result.warnings = AddWarnings(loaded, run.result.warnings, console);
  return run;
}

StoredRun RunAndStore(const LoadedScenario& loaded, const Store& store, const Arguments& arguments,
                      const Console& console) try {
  const InterruptGuard guard;
  RunWriter writer(store);
  StoredRun run = RunInto(writer, loaded, arguments, console);
  ThrowIfInterrupted();
  run.info.parameters = SettingsJson(Settings(arguments));
  run.info.command_line = ShellLine(arguments.words);
  run.id = writer.Commit(run.info, run.result);
  return run;
} catch (const Interrupted&) {
  if (!arguments.Has("no-db")) console.Complain("This run was not stored. Earlier runs are whole.");
  throw;
}

std::string GroupsText(const std::string& by, std::span<const JobGroup> groups) {
  const page::Table cells = GroupTable(by, groups);
  std::vector<Column> columns{{}};
  for (const char* heading : {"JOBS", "UNSTARTED", "MEDIAN", "MEAN", "P95", "P99", "COMPLETION"}) {
    columns.push_back({.heading = heading, .align = Align::kRight});
  }
  Table table(std::move(columns));
  for (const std::vector<page::Cell>& row : cells.rows) {
    std::vector<std::string> texts(row.size());
    std::ranges::transform(row, texts.begin(), &page::Cell::text);
    table.Add(std::move(texts));
  }
  return fmt::format("\nWaits by {}, and the mean time to completion\n{}", by, table.Format(2));
}

void PrintOutcome(const StoredRun& run, const std::optional<Store>& store, const Arguments& arguments,
                  const Console& console) {
  const std::optional<std::string> database = ChosenDatabase(arguments), by = arguments.Value("by");
  const std::optional<std::int64_t> run_id = database ? std::optional(run.id) : std::nullopt;
  std::optional<std::vector<JobGroup>> groups;
  if (by) groups = GroupJobs(ReadJobOutcomes(StoreReader(*store), run), *by);
  if (arguments.Has("json")) {
    console.Print(RunJson(run.result, run.info.seed, run_id, groups));
    return;
  }
  console.Print(FormatSummary(run.result, {.scenario = run.info.scenario,
                                           .seed = run.info.seed,
                                           .warmup = run.info.warmup,
                                           .wall_s = run.info.wall_s,
                                           .explain_command = SameInputFor("explain", arguments),
                                           .groups = by ? GroupsText(*by, *groups) : "",
                                           .database = database.value_or(""),
                                           .run_id = run_id}));
}

ExitStatus RunScenario(const Arguments& arguments, const Console& console) {
  const std::optional<std::string> database = ChosenDatabase(arguments), report = arguments.Value("report");
  std::optional<Store> store;
  if (database) store.emplace(*database, ConsoleWaitHooks(console));
  CheckReportPath(report, arguments, database);
  const LoadedScenario loaded = LoadToSimulate(arguments, console, LoadOptionsForExtenders(arguments));
  RequireUnread(report, loaded.files);
  RequireUnread(database, loaded.files);

  std::optional<ScratchDatabase> scratch;  // --by and --report work from a database.
  if (!store && (report || arguments.Has("by"))) store.emplace(scratch.emplace().path());
  NullRecorder nowhere;
  const StoredRun run =
      store ? RunAndStore(loaded, *store, arguments, console) : RunInto(nowhere, loaded, arguments, console);
  PrintOutcome(run, store, arguments, console);
  if (report) {
    WriteReport(StoreReader(*store), {&run, 1}, *report);
    if (!arguments.Has("json")) console.Print(fmt::format("Wrote {}\n", Harmless(*report)));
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
          ReportFlag(),
          {.name = "by",
           .value = "WHAT",
           .help = "Also give the waits of each group of jobs.",
           .choices = {"gpus", "queue", "namespace", "workload", "resource"}},
          {.name = "verify", .help = "Check every decision against a plain scan of all nodes. Slower, same results."},
          ContactExtendersFlag(),
      }),
      .examples = {{.purpose = "Run a scenario", .line = "fakefleet run scenario.yaml"},
                   {.purpose = "Try it with a larger pool",
                    .line = "fakefleet run scenario.yaml --set pools.train.count=512"},
                   {.purpose = "See whether a pod fits a live cluster",
                    .line = "kubectl get nodes,pods -A -o json | fakefleet run - pod.yaml --no-db"}},
      .run = RunScenario};
}

}  // namespace fakefleet

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "cli/commands/commands.h"
#include "cli/database.h"
#include "cli/report_file.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

using Runs = std::vector<StoredRun>;

constexpr std::size_t kMostListed = 8;

const StoredRun& FindRun(const Runs& runs, const std::string& id) {
  const auto found = std::ranges::find(runs, id, [](const StoredRun& run) { return fmt::to_string(run.id); });
  if (found != runs.end()) return *found;
  throw UsageError(fmt::format("there is no run '{}'; the ids go from {} to {}", id, runs.front().id, runs.back().id));
}

// The run's whole sweep, if it has one.
Runs WithItsSweep(const Runs& all, const StoredRun& member) {
  return member.info.sweep ? RunsOfSweep(all, member.info.sweep->id) : Runs{member};
}

Runs Choose(const Runs& all, const Arguments& arguments, ReportFormat format) {
  if (arguments.Has("all")) return all;
  if (const auto id = arguments.Value("sweep")) return WithItsSweep(all, FindRun(all, *id));
  const auto id = arguments.Value("run");
  if (!id) return WithItsSweep(all, all.back());
  StoredRun run = FindRun(all, *id);
  if (format != ReportFormat::kCsv) run.info.sweep.reset();  // Its page is that of a run made alone.
  return {run};
}

std::string Describe(const RunInfo& info) {
  const std::string of = info.scenario.empty() ? "" : " of " + info.scenario;
  if (info.sweep) return fmt::format("the {} sweep{}", info.sweep->kind, of);
  return fmt::format("the run{} under {}, seed {}", of, info.policy, info.seed);
}

// The newest first, each with the flag that chooses it.
std::string Others(const Runs& all, const StoredRun& chosen) {
  std::set<std::string> sweeps;
  if (chosen.info.sweep) sweeps.insert(chosen.info.sweep->id);
  std::string text;
  std::size_t count = 0;
  for (std::size_t i = all.size(); i-- > 0;) {
    const RunInfo& info = all[i].info;
    if (info.sweep ? !sweeps.insert(info.sweep->id).second : all[i].id == chosen.id) continue;
    if (++count > kMostListed) continue;
    text += Paragraph(fmt::format("  --{:<11}", fmt::format("{} {} ", info.sweep ? "sweep" : "run", all[i].id)),
                      Describe(info));
  }
  if (count > kMostListed) text += fmt::format("  and {} more\n", WithCommas(count - kMostListed));
  return text.empty() ? "" : "The database also holds\n" + text;
}

std::string CheckedOutput(const Arguments& arguments) {
  if (arguments.operands.size() != 1) {
    throw UsageError(
        "report takes one database, as in 'fakefleet report fakefleet.db -o report.html'; 'merge' joins several");
  }
  const auto output = arguments.Value("output");
  if (!output) throw UsageError("say where the report goes: -o FILE, ending in .html, .md or .csv");
  CheckReportPath(output, arguments);
  if (arguments.flags.count("run") + arguments.flags.count("sweep") + arguments.flags.count("all") > 1) {
    throw UsageError("--run, --sweep and --all contradict each other; keep one");
  }
  if (arguments.Has("all") && FormatOfReport(*output) != ReportFormat::kCsv) {
    throw UsageError("--all needs a .csv report, since a page is about one run or one sweep");
  }
  return *output;
}

ExitStatus Report(const Arguments& arguments, const Console& console) {
  const std::string output = CheckedOutput(arguments);
  const StoreReader store(arguments.operands.front(), ConsoleWaitHooks(console));
  const Runs all = store.Runs();
  if (all.empty())
    throw UsageError(fmt::format("'{}' holds no run; 'fakefleet run' adds one", arguments.operands.front()));
  const Runs runs = Choose(all, arguments, FormatOfReport(output));
  WriteReport(store, runs, output);
  // A page says so itself.
  if (FormatOfReport(output) == ReportFormat::kCsv &&
      std::ranges::any_of(runs, [](const StoredRun& run) { return run.info.format == 1; })) {
    console.Warn(std::array{std::string(kFirstFormatNote)});
  }
  if (arguments.Has("all")) {
    console.Print(Paragraph("", fmt::format("Wrote {}: {}", output, Counted(runs.size(), "run"))));
    return ExitStatus::kDone;
  }
  const std::string which = runs.size() == 1 ? fmt::format("run {}", runs.front().id) : Counted(runs.size(), "run");
  console.Print(Paragraph("", fmt::format("Wrote {}: {} ({})", output, Describe(runs.front().info), which)) +
                Others(all, runs.front()));
  return ExitStatus::kDone;
}

}  // namespace

Command ReportCommand() {
  return {.name = "report",
          .operands = "DB",
          .summary = "Write a stored run or sweep as HTML, Markdown or CSV",
          .description =
              "Reports the last sweep or run in the database, and says what else it holds. The HTML is one file that "
              "works offline. The CSV has a row for each run, with every metric.",
          .flags = {{.name = "output", .letter = 'o', .value = "FILE", .help = "The report: .html, .md or .csv."},
                    {.name = "run", .value = "ID", .help = "Report this run alone."},
                    {.name = "sweep", .value = "ID", .help = "Report the sweep to which this run belongs."},
                    {.name = "all", .help = "Put every run of the database in the CSV."}},
          .examples = {{.purpose = "Make a page to send on", .line = "fakefleet report fakefleet.db -o report.html"},
                       {.purpose = "Get every run into a spreadsheet",
                        .line = "fakefleet report fakefleet.db --all -o runs.csv"}},
          .run = Report};
}

}  // namespace fakefleet

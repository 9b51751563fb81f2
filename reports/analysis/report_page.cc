#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "models/core/check.h"
#include "models/results/guesses.h"
#include "reports/analysis/pages.h"
#include "reports/analysis/scaling.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

using Runs = std::span<const StoredRun>;

constexpr std::size_t kMostListed = 20;
constexpr std::size_t kMostWarnings = 100;
constexpr std::size_t kMostCommands = 4;

page::Page Answer(const StoreReader& store, Runs runs) {
  const auto& sweep = runs.front().info.sweep;
  if (!sweep) return RunPage(store, runs.front());
  if (sweep->kind == "compare") return ComparisonPage(store, runs);
  if (sweep->kind == "scale") return ScalingPage(AnalyseScaling(store, runs));
  if (sweep->kind == "capacity") return CapacityPage(store, runs);
  throw StoreRefused(
      fmt::format("this release cannot report a sweep of kind '{}'; report its runs one by one", sweep->kind));
}

std::vector<page::Cell> PendingRow(const PendingReason& reason) {
  return {{.text = reason.message.empty() ? "not yet tried by the scheduler" : reason.message},
          page::CellOf(static_cast<double>(reason.pods), page::Unit::kCount),
          {.text = reason.example}};
}

// One run gives all its reasons; a sweep gives the commonest of each case.
page::Table PendingTable(Runs runs) {
  page::Table table{.columns = {"Reason", "Pods", "For example"}};
  if (runs.size() == 1) {
    for (const PendingReason& reason : runs.front().result.pending) table.rows.push_back(PendingRow(reason));
    return table;
  }
  table.columns = {"Run", "Commonest reason", "Pods", "For example"};
  std::set<std::string> seen;
  for (const StoredRun& run : runs) {
    const std::string name = run.info.sweep ? CaseName(run.info.sweep->arm, run.info.sweep->point) : "";
    if (run.result.pending.empty() || !seen.insert(name).second) continue;
    std::vector<page::Cell>& row = table.rows.emplace_back(PendingRow(run.result.pending.front()));
    row.insert(row.begin(), {.text = fmt::format("{}{}seed {}", name, name.empty() ? "" : ", ", run.info.seed)});
  }
  return table;
}

page::Section PendingSection(Runs runs) {
  page::Section section{.title = "Why pods were Pending"};
  page::Table table = PendingTable(runs);
  const std::size_t rows = table.rows.size();
  if (rows == 0) {
    section.blocks.emplace_back(page::Paragraph{"No pod was Pending at the end."});
    return section;
  }
  table.rows.resize(std::min(rows, kMostListed));
  section.blocks.emplace_back(std::move(table));
  const std::string rest =
      rows > kMostListed ? fmt::format(" Left out: {}.", Counted(rows - kMostListed, "more row")) : "";
  section.blocks.emplace_back(page::Paragraph{
      fmt::format("These pods were Pending at the end.{} \"fakefleet explain\" says what would start one.", rest)});
  return section;
}

page::Section WarningSection(Runs runs) {
  page::Section section{.title = "What was not modelled"};
  page::Bullets warnings;
  std::set<std::string_view> seen;
  for (const StoredRun& run : runs) {
    for (const std::string& warning : run.result.warnings) {
      if (seen.insert(warning).second && seen.size() <= kMostWarnings) warnings.items.push_back(warning);
    }
  }
  if (seen.size() > kMostWarnings) {
    warnings.items.push_back(
        fmt::format("The database's view \"warnings\" has {}.", Counted(seen.size() - kMostWarnings, "more warning")));
  }
  section.blocks.emplace_back(page::Paragraph{
      fmt::format("These figures come from a simulation of the input, not from a measured cluster. {}",
                  seen.empty() ? "It gave no warning about anything in the input." : "It gave these warnings:")});
  if (!seen.empty()) section.blocks.emplace_back(std::move(warnings));
  return section;
}

void NoteMissingRuns(Runs runs, page::Page& page) {
  const auto& sweep = runs.back().info.sweep;  // The total grows with each round of seeds.
  if (!sweep || runs.size() >= sweep->total) return;
  std::set<std::uint64_t> present;
  for (const StoredRun& run : runs) {
    if (run.info.sweep) present.insert(run.info.sweep->index);
  }
  std::vector<std::uint64_t> missing;
  for (std::uint64_t index = 0; index < sweep->total && missing.size() < kMostListed; ++index) {
    if (!present.contains(index)) missing.push_back(index);
  }
  page.findings.insert(page.findings.begin(), fmt::format("This report is incomplete: it has {} of the sweep's {}.",
                                                          WithCommas(runs.size()), Counted(sweep->total, "run")));
  page.sections.push_back(
      {.title = "Missing runs",
       .blocks = {page::Paragraph{fmt::format(
           "Missing, by index in the sweep: {}{}. Merge the other shards, or repeat "
           "the command, which {}.",
           fmt::join(missing, ", "), sweep->total - runs.size() > missing.size() ? " and more" : "",
           runs.front().info.format == kFormatVersion ? "runs only what is missing" : "makes all the runs again")}}});
}

void OpenWithGuesses(Runs runs, page::Page& page) {
  std::vector<std::string> warnings;
  for (const StoredRun& run : runs)
    warnings.insert(warnings.end(), run.result.warnings.begin(), run.result.warnings.end());
  page.findings = GuessFindings(warnings, std::move(page.findings));
}

// The path by which the program was called means nothing to the report's reader.
std::string PortableLine(const RunInfo& info) {
  std::size_t command = std::string::npos;
  for (const char* name : {" run ", " compare ", " scale ", " capacity "})
    command = std::min(command, info.command_line.find(name));
  return command == std::string::npos ? info.command_line : "fakefleet" + info.command_line.substr(command);
}

page::Section CommandSection(Runs runs) {
  page::Section section{.title = "To reproduce this"};
  std::set<std::string> seen;
  for (const StoredRun& run : runs) {
    const std::string line = PortableLine(run.info);
    if (!line.empty() && seen.size() < kMostCommands && seen.insert(line).second)
      section.blocks.emplace_back(page::CommandLine{line});
  }
  const RunInfo& first = runs.front().info;
  std::string text = fmt::format("{}{}.", kMadeBy, first.version);
  if (runs.size() == 1) {
    text += fmt::format(" The input's digest is {}.", first.input_digest);
    if (first.parameters != "{}") text += fmt::format(" Settings: {}.", first.parameters);
  }
  section.blocks.emplace_back(page::Paragraph{std::move(text)});
  return section;
}

}  // namespace

page::Page ReportPage(const StoreReader& store, std::span<const StoredRun> runs) {
  Check(!runs.empty(), "a report has a run");
  page::Page page = Answer(store, runs);
  page.sections.push_back(PendingSection(runs));
  page.sections.push_back(WarningSection(runs));
  NoteMissingRuns(runs, page);
  if (runs.front().info.format == 1) page.findings.emplace_back(kFirstFormatNote);
  OpenWithGuesses(runs, page);
  page.sections.push_back(CommandSection(runs));
  return page;
}

}  // namespace fakefleet

#include "reports/store/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/database.h"
#include "cli/interrupt.h"
#include "reports/analysis/comparison.h"
#include "reports/text/json_text.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

Json SweepJson(const SweepStanding& sweep) {
  Json missing = Json::array();
  for (const std::uint64_t index : sweep.missing)
    missing.push_back({{"index", index}, {"shard", sweep.shards ? Json(index % *sweep.shards) : Json()}});
  return {{"sweep", sweep.id},
          {"kind", sweep.kind},
          {"runs", sweep.runs},
          {"total", sweep.total == 0 ? Json() : Json(sweep.total)},
          {"shards", OrNull(sweep.shards)},
          {"missing", std::move(missing)}};
}

std::string MergeJson(const MergeResult& result, const std::string& output, bool is_complete) {
  Json json{{"db", output},        {"added", result.added},   {"duplicates", result.duplicates},
            {"runs", result.runs}, {"complete", is_complete}, {"sweeps", Json::array()}};
  for (const SweepStanding& sweep : result.sweeps) json["sweeps"].push_back(SweepJson(sweep));
  return JsonText(json) + "\n";
}

std::string SweepText(const SweepStanding& sweep) {
  const std::string name = fmt::format("The {} sweep {}", sweep.kind, sweep.id);
  if (sweep.total == 0) return Paragraph("", fmt::format("{} has {}.", name, Counted(sweep.runs, "run")));
  if (sweep.missing.empty())
    return Paragraph("", fmt::format("{} is complete, with {}.", name, Counted(sweep.runs, "run")));

  std::string text = Paragraph(
      "", fmt::format("{} lacks {} of its {}:", name, WithCommas(sweep.missing.size()), Counted(sweep.total, "run")));
  std::map<std::uint64_t, std::vector<std::uint64_t>> by_shard;
  for (const std::uint64_t index : sweep.missing) by_shard[index % sweep.shards.value_or(1)].push_back(index);
  for (const auto& [shard, indexes] : by_shard) {
    const std::string lead = sweep.shards ? fmt::format("  shard {}/{}: ", shard, *sweep.shards) : "  ";
    text += Paragraph(lead, fmt::format("{} {}", indexes.size() == 1 ? "index" : "indexes", fmt::join(indexes, ", ")));
  }
  return text;
}

std::string MergeText(const MergeResult& result, const std::string& output, bool is_complete) {
  std::string text = fmt::format("Added {} to {}, which now holds {}.\n", Counted(result.added, "run"),
                                 Harmless(output), WithCommas(result.runs));
  if (result.duplicates > 0)
    text += fmt::format("Skipped {} that it already had.\n", Counted(result.duplicates, "run"));
  for (const SweepStanding& sweep : result.sweeps) text += SweepText(sweep);
  if (std::ranges::any_of(result.sweeps,
                          [](const SweepStanding& sweep) { return !sweep.missing.empty() && !sweep.can_resume; })) {
    text += Paragraph("",
                      "Merge the files that hold them. A sweep of an older release cannot be resumed: its command now "
                      "makes all the runs again.");
  } else if (!is_complete) {
    text += Paragraph(
        "", fmt::format("Merge the files that hold them, or repeat the sweep's command with --db {} and no shards, "
                        "which makes only the missing runs.",
                        ShellQuote(output)));
  }
  return text;
}

// No shard could judge its comparison's --fail-if-worse, so that is done once all are in.
bool PassesGates(const MergeResult& result, const std::string& database, const Console& console) {
  bool passes = true;
  for (const SweepStanding& sweep : result.sweeps) {
    if (sweep.kind != "compare" || !sweep.missing.empty()) continue;
    const StoreReader store(database, ConsoleWaitHooks(console));
    const std::vector<StoredRun> runs = RunsOfSweep(store.Runs(), sweep.id);
    if (runs.empty() || ReadComparisonQuestion(runs.front().info.sweep->question).tolerances.empty()) continue;
    const Comparison comparison = Compare(store, runs);
    for (const std::string& finding : GateFindings(comparison)) console.Complain(finding);
    passes = passes && comparison.passes_gate();
  }
  return passes;
}

ExitStatus Merge(const Arguments& arguments, const Console& console) {
  const std::optional<std::string> output = arguments.Value("output");
  if (arguments.operands.empty()) throw UsageError("merge needs the databases to join: fakefleet merge DB... -o DB");
  if (!output) throw UsageError("merge needs a database to write to; name one with -o DB");
  const InterruptGuard guard;
  const MergeResult result = MergeStores(arguments.operands, *output, ConsoleWaitHooks(console));
  const bool is_complete =
      std::ranges::all_of(result.sweeps, [](const SweepStanding& sweep) { return sweep.missing.empty(); });
  console.Print(arguments.Has("json") ? MergeJson(result, *output, is_complete)
                                      : MergeText(result, *output, is_complete));
  return PassesGates(result, *output, console) && is_complete ? ExitStatus::kDone : ExitStatus::kMissed;
}

}  // namespace

Command MergeCommand() {
  return {
      .name = "merge",
      .operands = "DB... -o DB",
      .summary = "Join databases, such as the shards of a sweep",
      .description =
          "Adds the runs of the databases to the output. A run met twice is kept once. If a sweep still "
          "lacks runs, it names them, and the exit status is 1. So it is if a comparison fails its --fail-if-worse.",
      .flags =
          {{.name = "output", .letter = 'o', .value = "DB", .help = "The database to add to; it is created if need be"},
           {.name = "json", .help = "Print one JSON object instead of text"}},
      .examples = {{.purpose = "Join the shards of a sweep", .line = "fakefleet merge sweep-*.db -o sweep.db"}},
      .run = Merge};
}

}  // namespace fakefleet

#include "reports/store/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "reports/store/database_file.h"
#include "reports/store/reader.h"
#include "reports/store/run_rows.h"
#include "reports/store/schema.h"

namespace fakefleet {
namespace {

struct InputRun {
  std::string path;
  StoreReader reader;
  StoredRun run;
};

// The same for runs that are one run. Metrics count, since an extender's answers can make like inputs end differently.
std::vector<std::string> Identity(const StoredRun& run) {
  const RunInfo& info = run.info;
  if (info.sweep) return {info.sweep->id, std::to_string(info.sweep->index)};
  std::string metrics;
  for (const MetricInfo& metric : kMetrics) {
    if (const auto value = run.result.metrics[metric.metric]) metrics += fmt::format("{}={} ", metric.name, *value);
  }
  return {info.scenario,     info.policy,  std::to_string(info.seed),   info.parameters,
          info.input_digest, info.version, std::to_string(info.format), metrics};
}

// In the order in which they are to be added.
std::vector<InputRun> ReadInputs(std::span<const std::string> paths, const WaitHooks& hooks) {
  std::map<std::string, std::size_t> sweep_first_met;
  std::multimap<std::pair<std::size_t, std::uint64_t>, InputRun> ordered;
  for (const std::string& path : paths) {
    const StoreReader reader(path, hooks);
    for (StoredRun& run : reader.Runs()) {
      std::pair<std::size_t, std::uint64_t> position{ordered.size(), 0};
      if (const std::optional<SweepPlace>& place = run.info.sweep)
        position = {sweep_first_met.try_emplace(place->id, ordered.size()).first->second, place->index};
      ordered.emplace(position, InputRun{.path = path, .reader = reader, .run = std::move(run)});
    }
  }
  std::vector<InputRun> runs;
  runs.reserve(ordered.size());
  for (auto& [position, run] : ordered) runs.push_back(std::move(run));
  return runs;
}

void InsertCopy(sqlite::Statement& insert, std::int64_t id, const sqlite::Statement& row) {
  insert.BindInteger(1, id);
  for (int column = 1; column < row.ColumnCount(); ++column) insert.BindCell(column + 1, row, column);
  insert.Step();
}

// The input is opened for each run, since a sweep may have more shards than a process may have open files.
void CopyRun(const InputRun& input, sqlite::Connection& output, const WaitHooks& hooks) {
  // Damage is refused here, while the file that has it can still be named.
  NullRecorder nothing;
  input.reader.Replay(input.run.id, nothing);

  sqlite::Connection database = BeginReading(input.path, hooks).value();
  const RunInFile run{.database = &database, .path = input.path, .id = input.run.id, .file_format = FormatOf(database)};
  const std::int64_t new_id = NextRunId(output);
  sqlite::Statement info = RowOfRun(run);
  if (!info.Step()) FailAsDamaged(run, "_runs");
  sqlite::Statement insert = output.Prepare(InsertSql("_runs"));
  InsertCopy(insert, new_id, info);
  for (const std::string_view table : RunTables()) {
    RunRows rows(run, table);
    insert = output.Prepare(InsertSql(table));
    while (rows.Next()) InsertCopy(insert, (new_id << kKeyBits) + rows.key(), rows.cells());
  }
}

// `places` are those of one sweep's runs, and may repeat.
SweepStanding Standing(std::span<const SweepPlace> places, std::int64_t format) {
  const SweepPlace& first = places.front();
  std::set<std::uint64_t> indexes, splits;
  for (const SweepPlace& place : places) {
    indexes.insert(place.index);
    if (place.shards > 1) splits.insert(place.shards);
  }
  SweepStanding standing{
      .id = first.id, .kind = first.kind, .runs = indexes.size(), .can_resume = format == kFormatVersion};
  standing.total = std::ranges::max(places, {}, &SweepPlace::total).total;  // It grows with each round of seeds.
  if (splits.size() == 1) standing.shards = *splits.begin();
  for (std::uint64_t index = 0; index < standing.total; ++index)
    if (!indexes.contains(index)) standing.missing.push_back(index);
  return standing;
}

std::vector<SweepStanding> Standings(std::span<const InputRun> inputs, std::span<const StoredRun> earlier) {
  std::vector<std::pair<std::string, std::int64_t>> ids;  // With their formats.
  std::map<std::string, std::vector<SweepPlace>> places;
  for (const InputRun& input : inputs) {
    const std::optional<SweepPlace>& place = input.run.info.sweep;
    if (!place) continue;
    if (!places.contains(place->id)) ids.emplace_back(place->id, input.run.info.format);
    places[place->id].push_back(*place);
  }
  for (const StoredRun& run : earlier)
    if (const std::optional<SweepPlace>& place = run.info.sweep) places[place->id].push_back(*place);
  std::vector<SweepStanding> standings;
  standings.reserve(ids.size());
  for (const auto& [id, format] : ids) standings.push_back(Standing(places[id], format));
  return standings;
}

// If the output is also an input, all that input's runs are known, so it is not read while it is being written.
MergeResult AddRuns(std::span<const InputRun> runs, sqlite::Connection& database, const std::string& output,
                    const WaitHooks& hooks) {
  const std::vector<StoredRun> earlier = ReadRuns(database, output);
  std::set<std::vector<std::string>> known;
  for (const StoredRun& run : earlier) known.insert(Identity(run));
  MergeResult result{.sweeps = Standings(runs, earlier)};
  for (const InputRun& input : runs) {
    if (!known.insert(Identity(input.run)).second) continue;
    if (hooks.check_stop) hooks.check_stop();
    CopyRun(input, database, hooks);
    ++result.added;
  }
  result.duplicates = runs.size() - result.added;
  result.runs = earlier.size() + result.added;
  return result;
}

}  // namespace

MergeResult MergeStores(std::span<const std::string> inputs, const std::string& output, const WaitHooks& hooks) {
  RequireDatabaseOrNothing(output, hooks);
  const std::vector<InputRun> runs = ReadInputs(inputs, hooks);
  RequireWritable(output);
  MergeResult result;
  WriteDatabase(output, hooks, [&](sqlite::Connection& database) { result = AddRuns(runs, database, output, hooks); });
  return result;
}

}  // namespace fakefleet

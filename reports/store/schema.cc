#include "reports/store/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/store/pod_blocks.h"

namespace fakefleet {
namespace {

// The first addition that names a table makes it, with an `id`. Later ones give it columns, which are NULL in old rows.
struct Addition {
  std::int64_t format = 0;
  std::string_view table;
  std::string_view columns;  // With ", " between them. A name may be followed by a type.
};

// All that each format added. A new file is made by the same steps that upgrade an old one, so the two cannot differ.
// Add to the end, and never change what a released format has.
//
// Rows refer to one another by their keys within the run. Times are microseconds.
constexpr auto kAdditions = std::to_array<Addition>({
    {1, "_runs", "scenario, policy, seed, parameters, input_digest, version, wall_s, command_line, warmup"},
    {1, "_sweeps", "sweep, kind, position, total, shards, arm, question"},
    {1, "_sweep_points", "path, value"},
    {1, "_metrics", "name, value"},
    {1, "_warnings", "message"},
    {1, "_pending", "message, pods, example, job"},
    {1, "_expectations", "place, description, met"},
    {1, "_node_series", "first, count, name, numbered, gpus"},
    {1, "_job_series", "namespace, name, numbered, kind, workload, queue, gpus"},
    {1, "_job_names", "series INTEGER, copy INTEGER, name"},
    {1, "_pod_series", "job_series, suffix, has_index, own_name"},
    {1, "_device_sets", "first, count"},
    {1, "_devices", "resource, device, card"},
    {1, "_messages", "reason, message"},
    {1, "_pod_blocks",
     "count, series, copy, replica, node, phase, whole_job, message, devices, submitted, bound, finished"},
    {1, "_jobs", "series, copy, phase, nodes, racks, restarts, submitted, started, finished, throughput, slowdown"},
    {1, "_events", "time, object, reason, message"},
    {1, "_samples", "time, name, value"},
    {2, "_runs", "format"},
    {2, "_pod_blocks", "wait"},
    {2, "_jobs", "wait"},
    {2, "_metrics", "resource"},
    {2, "_job_series", "resource"},
    {2, "_components", "component, name, setting, own_setting, value, requests, held_s, longest_held_s, pods_held"},
});

bool MakesTable(const Addition& addition) {
  return std::ranges::find(kAdditions, addition.table, &Addition::table) == &addition;
}

std::vector<std::string_view> Definitions(const Addition& addition) {
  std::vector<std::string_view> definitions;
  for (std::size_t start = 0; start < addition.columns.size(); start += definitions.back().size() + 2) {
    definitions.push_back(addition.columns.substr(start, addition.columns.find(',', start) - start));
  }
  return definitions;
}

// Those that came after `format` are "NULL".
std::vector<std::string_view> ColumnsIn(std::string_view table, std::int64_t format) {
  std::vector<std::string_view> columns;
  for (const Addition& addition : kAdditions) {
    if (addition.table != table) continue;
    for (const std::string_view definition : Definitions(addition)) {
      columns.push_back(addition.format > format ? "NULL" : definition.substr(0, definition.find(' ')));
    }
  }
  return columns;
}

std::string SqlOf(const Addition& addition) {
  if (MakesTable(addition)) {
    return fmt::format("CREATE TABLE {}(id INTEGER PRIMARY KEY, {});", addition.table, addition.columns);
  }
  std::string sql;
  for (const std::string_view definition : Definitions(addition)) {
    sql += fmt::format("ALTER TABLE {} ADD COLUMN {};", addition.table, definition);
  }
  return sql;
}

}  // namespace

std::vector<std::string_view> RunTables(std::int64_t format) {
  std::vector<std::string_view> tables;
  for (const Addition& addition : kAdditions) {
    if (addition.format <= format && addition.table != "_runs" && MakesTable(addition))
      tables.push_back(addition.table);
  }
  return tables;
}

std::string SelectFrom(std::string_view table, std::int64_t format) {
  const std::vector<std::string_view> columns = ColumnsIn(table, format);
  return fmt::format("SELECT id, {} FROM {}", fmt::join(columns, ", "),
                     columns.at(0) == "NULL" ? "(SELECT 0 AS id LIMIT 0)" : table);
}

// OR FAIL spares SQLite from journalling each statement, which is needless when any failure undoes the whole run.
std::string InsertSql(std::string_view table, std::size_t rows) {
  const std::vector<std::string_view> columns = ColumnsIn(table, kFormatVersion);
  const std::string row = fmt::format("({})", fmt::join(std::vector(1 + columns.size(), '?'), ","));
  return fmt::format("INSERT OR FAIL INTO {}(id, {}) VALUES {}", table, fmt::join(columns, ", "),
                     fmt::join(std::vector(rows, row), ","));
}

std::int64_t FormatOf(sqlite::Connection& database) { return database.QueryInteger("PRAGMA user_version"); }

std::int64_t NextRunId(sqlite::Connection& database) { return database.QueryInteger("SELECT max(id) FROM _runs") + 1; }

void UpgradeSchema(sqlite::Connection& database) {
  const std::int64_t format = FormatOf(database);
  if (format == kFormatVersion) return;
  std::string sql =
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};", kApplicationId, kFormatVersion);
  for (const Addition& addition : kAdditions) {
    if (addition.format > format) sql += SqlOf(addition);
  }
  if (format == 0) {
    sql +=
        fmt::format("CREATE INDEX _job_names_by_job ON _job_names(id >> {}, series, copy);{}", kKeyBits, SlotsTable());
  }
  database.Execute(sql.c_str());
  ReplaceViews(database);
}

}  // namespace fakefleet

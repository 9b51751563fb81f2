#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/store/sqlite.h"

namespace fakefleet {

inline constexpr std::int32_t kApplicationId = 0x46464c54;  // "FFLT"
inline constexpr std::int32_t kFormatVersion = 2;
inline constexpr std::int32_t kPageBytes = 8192;

// A row's id is its run's id, shifted by this much, plus its key within the run. So a run is one range of each table,
// which a query finds without an index, and which can move to another file by an addition.
inline constexpr int kKeyBits = 32;

// Every table of that format whose rows are keyed in that way.
std::vector<std::string_view> RunTables(std::int64_t format = kFormatVersion);

// A query for `id` and a table's other columns, in the order in which schema.cc lists them, whatever their order in the
// file. A WHERE may be added. In a file of an older format, a column that came later is NULL, and a table that came
// later has no rows.
std::string SelectFrom(std::string_view table, std::int64_t format);
// A statement that adds so many rows, each with parameters for `id` and those columns.
std::string InsertSql(std::string_view table, std::size_t rows = 1);

// The file's. An empty one has 0.
std::int64_t FormatOf(sqlite::Connection& database);

// Run ids count up from 1.
std::int64_t NextRunId(sqlite::Connection& database);

// Brings a database of any earlier format, or an empty one, to the current format. Call it in the transaction that adds
// a run. It rewrites no row, so its cost does not grow with the file.
void UpgradeSchema(sqlite::Connection& database);

// Makes the views of the current format, in place of any earlier ones of their names. A user's own views stay.
void ReplaceViews(sqlite::Connection& database);

}  // namespace fakefleet

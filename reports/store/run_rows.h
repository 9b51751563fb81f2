#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/core/time.h"
#include "reports/store/reader.h"
#include "reports/store/sqlite.h"

namespace fakefleet {

// One run in an open database.
struct RunInFile {
  sqlite::Connection* database = nullptr;
  std::string_view path;
  std::int64_t id = 0;
  std::int64_t file_format = 0;
};

[[noreturn]] void FailAsDamaged(const RunInFile& run, std::string_view table);

// A query for the run's row of `_runs`, as SelectFrom gives it.
sqlite::Statement RowOfRun(const RunInFile& run);

// StoreReader::Runs, for one who already has the file open.
std::vector<StoredRun> ReadRuns(sqlite::Connection& database, std::string_view path);
// Nothing if the file has no such run.
std::optional<StoredRun> ReadRun(const RunInFile& run);

// Walks one run's rows of one of RunTables, by key. The cells are those of SelectFrom. One that no writer would have
// stored throws StoreRefused, so that nothing that is built on a run has to doubt it.
class RunRows {
 public:
  RunRows(const RunInFile& run, std::string_view table);

  bool Next() { return cells_.Step(); }

  [[nodiscard]] std::uint32_t key() const { return static_cast<std::uint32_t>(cells_.Integer(0)); }
  [[nodiscard]] const sqlite::Statement& cells() const { return cells_; }

  template <typename T>
  [[nodiscard]] T Number(int column) const {
    Require(cells_.IsInteger(column) && std::in_range<T>(cells_.Integer(column)));
    return static_cast<T>(cells_.Integer(column));
  }
  [[nodiscard]] bool Flag(int column) const { return Number<std::uint8_t>(column) != 0; }
  [[nodiscard]] std::string Text(int column) const { return std::string(cells_.Text(column)); }  // Empty for NULL.
  [[nodiscard]] std::optional<double> RealIfAny(int column) const;
  [[nodiscard]] SimTime Time(int column) const;
  [[nodiscard]] SimTime TimeOrNever(int column) const { return cells_.IsNull(column) ? kNever : Time(column); }

  void Require(bool is_sound) const {
    if (!is_sound) FailAsDamaged(run_, table_);
  }

 private:
  RunInFile run_;
  std::string_view table_;
  sqlite::Statement cells_;
};

}  // namespace fakefleet

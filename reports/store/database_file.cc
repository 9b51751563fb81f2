#include "reports/store/database_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "reports/store/errors.h"
#include "reports/store/schema.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

// False if the file is empty. Call it in a transaction, so that no other process is part way through creating it.
bool HasSchema(sqlite::Connection& database, const std::string& path) {
  const std::int64_t application = database.QueryInteger("PRAGMA application_id");
  // SQLite takes a file of one byte for an empty database, so the size is the test.
  std::error_code ignored;
  if (application == 0 && fs::file_size(path, ignored) == 0) return false;
  if (application != kApplicationId)
    throw StoreRefused(fmt::format("{}: not a fakefleet database; name another file", path));
  if (const std::int64_t version = database.QueryInteger("PRAGMA user_version"); version != kFormatVersion) {
    throw StoreRefused(
        fmt::format("{}: the database has format {}, and this release knows format {}; use a newer fakefleet, or name "
                    "another file",
                    path, version, kFormatVersion));
  }
  return true;
}

}  // namespace

void RequireOwnFormat(const std::string& path) {
  if (path.empty()) throw StoreRefused("the database's name is empty; name a file");
  std::error_code ignored;
  if (fs::exists(path, ignored)) BeginReading(path);
}

std::optional<sqlite::Connection> BeginReading(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status))
    throw StoreRefused(fmt::format("{}: no such file; name a database that fakefleet wrote", path));
  if (!fs::is_regular_file(status))
    throw StoreRefused(fmt::format("{}: not a regular file; name a file for the database", path));
  sqlite::Connection database(path, sqlite::IfAbsent::kFail);
  database.Execute("BEGIN");
  if (!HasSchema(database, path)) return std::nullopt;
  return database;
}

void RequireWritable(const std::string& path) {
  fs::path folder = fs::path(path).parent_path();
  if (folder.empty()) folder = ".";
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    throw StoreRefused(
        fmt::format("{}: there is no folder {}; create it, or name another file", path, folder.string()));
  if (access(folder.c_str(), W_OK) != 0 || (access(path.c_str(), W_OK) != 0 && errno != ENOENT)) {
    const std::string cause = std::generic_category().message(errno);
    throw StoreError(fmt::format("{}: cannot write the database: {}; name another file", path, cause));
  }
}

sqlite::Connection BeginWriting(const std::string& path) {
  sqlite::Connection database(path, sqlite::IfAbsent::kCreate);
  // Rows are only appended, so a larger cache would cost page faults and save nothing.
  database.Execute("PRAGMA page_size = 8192; PRAGMA cache_size = 64; BEGIN IMMEDIATE");
  if (!HasSchema(database, path)) CreateSchema(database);
  return database;
}

}  // namespace fakefleet

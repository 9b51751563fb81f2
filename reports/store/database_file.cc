#include "reports/store/database_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include "reports/files/draft.h"
#include "reports/store/errors.h"
#include "reports/store/schema.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;
using Write = std::function<void(sqlite::Connection&)>;

constexpr mode_t kDatabaseMode = 0644;  // As SQLite would make it.

// Places in the headers of a database and of its journal: https://www.sqlite.org/fileformat2.html
constexpr std::size_t kVersionAt = 60, kApplicationAt = 68, kHeaderBytes = 100;
constexpr std::size_t kEarlierPagesAt = 16, kPageSizeAt = 24, kJournalHeaderBytes = 28;

constexpr std::uintmax_t kLargestFileChecked = std::uintmax_t{16} << 20;

std::int32_t BigEndianAt(std::string_view bytes, std::size_t offset) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(offset, sizeof value)) value = (value << 8) | static_cast<unsigned char>(byte);
  return static_cast<std::int32_t>(value);
}

std::uintmax_t SizeOf(const std::string& path) {
  std::error_code ignored;
  return fs::file_size(path, ignored);
}

// The first run in a file that was empty reaches the disk before the header does.
bool HasJournalOfFirstRun(const sqlite::Connection& database) {
  std::string header(kJournalHeaderBytes, '\0');
  std::ifstream(database.JournalPath(), std::ios::binary).read(header.data(), kJournalHeaderBytes);
  return BigEndianAt(header, kEarlierPagesAt) == 0 && BigEndianAt(header, kPageSizeAt) == kPageBytes;
}

void RequireOwn(const std::string& path, std::int64_t application, std::int64_t version) {
  if (application != kApplicationId) throw NotADatabase(path);
  if (version < 1) throw DamagedDatabase(path, "it has no format");
  if (version <= kFormatVersion) return;
  throw StoreRefused(fmt::format(
      "{}: the database has format {}, and this release knows up to format {}; use a newer fakefleet, or name "
      "another file",
      path, version, kFormatVersion));
}

// Call it before any statement. A statement would let SQLite roll back another program's journal, or copy its
// write-ahead log into its file.
void RequireOwnHeader(sqlite::Connection& database, const std::string& path) {
  std::string header = database.FirstBytes(kHeaderBytes);
  if (header == std::string(kHeaderBytes, '\0')) {
    if (HasJournalOfFirstRun(database)) return;
    header = database.FirstBytes(kHeaderBytes);  // That run may just have ended.
  }
  if (header.empty()) return;
  if (header.size() < kHeaderBytes || !sqlite::StartsLikeADatabase(header)) throw NotADatabase(path);
  RequireOwn(path, BigEndianAt(header, kApplicationAt), BigEndianAt(header, kVersionAt));
}

// False if the file is empty. Call it in a transaction, so that no other process is part way through filling it.
bool HasOwnSchema(sqlite::Connection& database, const std::string& path) {
  // SQLite takes a file of one byte for an empty database, so the size is the test.
  const std::uintmax_t size = SizeOf(path);
  if (size == 0) return false;
  RequireOwn(path, database.QueryInteger("PRAGMA application_id"), FormatOf(database));
  // SQLite notices missing pages, but fills a short one with zeros.
  if (size % database.QueryInteger("PRAGMA page_size") != 0) throw DamagedDatabase(path, "its end is cut off");
  return true;
}

// Looks for missing tables and, unless the file is so large that it would hold up every command, for damaged pages.
void RequireUndamaged(sqlite::Connection& database, const std::string& path) {
  const std::vector<std::string_view> names = RunTables(FormatOf(database));
  const std::int64_t tables = database.QueryInteger(
      fmt::format("SELECT count(*) FROM sqlite_schema WHERE name IN ('_runs', '{}')", fmt::join(names, "', '")));
  if (tables != std::ssize(names) + 1) throw DamagedDatabase(path, "a table is missing");
  if (SizeOf(path) > kLargestFileChecked) return;
  sqlite::Statement check = database.Prepare("PRAGMA quick_check(1)");
  if (!check.Step() || check.Text(0) != "ok") throw DamagedDatabase(path, "PRAGMA quick_check finds a fault");
}

bool Exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }
bool IsWritable(const fs::path& path) { return access(path.c_str(), W_OK) == 0; }

// Rows are only appended, so a larger cache would cost page faults and save nothing. The lock is exclusive from the
// start, so that nothing later in the transaction has to wait.
std::string BeginWritingSql(std::string_view pragmas = "") {
  return fmt::format("PRAGMA page_size = {}; PRAGMA cache_size = 64; {} BEGIN EXCLUSIVE", kPageBytes, pragmas);
}

void RequireRightToRollBack(const std::string& path, const fs::path& journal) {
  if (!Exists(journal) || (IsWritable(path) && IsWritable(journal) && IsWritable(journal.parent_path()))) return;
  throw StoreError(
      fmt::format("{0}: a write to it was cut short, and undoing that takes the right to write the file, {1} and their "
                  "folder; earlier runs are safe: copy both files to a folder of your own, or have their owner open it",
                  path, journal.filename().string()));
}

sqlite::Connection OpenOwn(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status))
    throw StoreRefused(fmt::format("{}: no such file; name a database that fakefleet wrote", path));
  if (!fs::is_regular_file(status))
    throw StoreRefused(fmt::format("{}: not a regular file; name a file for the database", path));
  sqlite::Connection database(path);
  RequireOwnHeader(database, path);
  return database;
}

// `sql` takes the lock. Whoever takes it first after a writer was killed also undoes that writer's work.
void Lock(sqlite::Connection& database, const std::string& path, const WaitHooks& hooks, const std::string& sql) {
  try {
    if (AwaitTurn(path, hooks, [&] { return database.ExecuteUnlessBusy(sql.c_str()); })) return;
  } catch (const StoreError&) {
    RequireRightToRollBack(path, database.JournalPath());
    throw;
  }
  throw StoreError(fmt::format("{}: another process still has it locked; end that one, or name another file", path));
}

// False, and nothing has changed, if the file exists by now.
bool Create(const std::string& path, const WaitHooks& hooks, const Write& write) try {
  Draft draft(path, kDatabaseMode, hooks);
  if (Exists(path)) return false;
  {
    sqlite::Connection database(draft.path(), path);
    database.Execute(BeginWritingSql("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;").c_str());
    UpgradeSchema(database);
    write(database);
    database.Execute("COMMIT");
  }
  if (Exists(path)) return false;
  // What a deleted database of this name left behind would be played into the new one.
  for (const char* ending : {"-journal", "-wal", "-shm"}) {
    const fs::path leftover = FollowLinks(path).concat(ending);
    if (Exists(leftover)) fs::remove(leftover);
  }
  draft.Publish();
  return true;
} catch (const std::system_error& error) {
  throw StoreError(fmt::format("{}: cannot create the database: {}", path, error.what()));
}

}  // namespace

void RequireDatabase(const std::string& path, const WaitHooks& hooks) {
  if (std::optional<sqlite::Connection> database = BeginReading(path, hooks)) RequireUndamaged(*database, path);
}

void RequireDatabaseOrNothing(const std::string& path, const WaitHooks& hooks) {
  if (path.empty()) throw StoreRefused("the database's name is empty; name a file");
  if (Exists(path)) RequireDatabase(path, hooks);
}

void RequireWritable(const std::string& path) {
  const fs::path folder = FollowLinks(path).parent_path();
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    throw StoreRefused(
        fmt::format("{}: there is no folder {}; create it, or name another file", path, folder.string()));
  if (!IsWritable(folder) || (!IsWritable(path) && errno != ENOENT)) {
    const std::string cause = std::generic_category().message(errno);
    throw StoreError(fmt::format("{}: cannot write the database: {}; name another file", path, cause));
  }
}

std::optional<sqlite::Connection> BeginReading(const std::string& path, const WaitHooks& hooks) {
  sqlite::Connection database = OpenOwn(path);
  database.Execute("BEGIN");
  Lock(database, path, hooks, "PRAGMA schema_version");
  if (!HasOwnSchema(database, path)) return std::nullopt;
  return database;
}

void WriteDatabase(const std::string& path, const WaitHooks& hooks, const Write& write) {
  if (!Exists(path) && Create(path, hooks, write)) return;
  sqlite::Connection database = OpenOwn(path);
  Draft::RemoveIfAbandoned(path);
  Lock(database, path, hooks, BeginWritingSql());
  const bool is_older = HasOwnSchema(database, path) && FormatOf(database) < kFormatVersion;
  UpgradeSchema(database);
  const std::int64_t next_before = NextRunId(database);
  write(database);
  // An upgrade shuts older releases out, so it is not made for nothing.
  database.Execute(is_older && NextRunId(database) == next_before ? "ROLLBACK" : "COMMIT");
}

}  // namespace fakefleet

#include "reports/store/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <new>
#include <utility>

#include "models/core/check.h"
#include "reports/store/errors.h"

namespace fakefleet::sqlite {
namespace {

// A writer that waits keeps new readers out, so this lets it through a stream of them.
constexpr int kBusyMilliseconds = 100;

// A quota, a limit on a file's size and a full NFS volume all come as failed writes, and SQLite may forget the cause.
bool IsFailedWrite(sqlite3* connection) {
  const int code = sqlite3_extended_errcode(connection);
  return code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_FSYNC;
}

[[noreturn]] void Fail(sqlite3* connection, const std::string& name) {
  switch (sqlite3_errcode(connection)) {
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_NOTADB:
      throw NotADatabase(name);
    // The statements are fixed, so it is the file that lacks a column or has a row too many.
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_CORRUPT:
      throw DamagedDatabase(name, sqlite3_errmsg(connection));
    default:
      throw StoreError(
          fmt::format("{}: {}{}", name, sqlite3_errmsg(connection),
                      IsFailedWrite(connection) ? "; if there is no room, free some or name another file" : ""));
  }
}

}  // namespace

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

void Statement::Require(int status) const {
  if (status != SQLITE_OK) Fail(sqlite3_db_handle(statement_.get()), *name_);
}

void Statement::BindNull(int parameter) { Require(sqlite3_bind_null(statement_.get(), parameter)); }

void Statement::BindInteger(int parameter, std::int64_t value) {
  Require(sqlite3_bind_int64(statement_.get(), parameter, value));
}

void Statement::BindReal(int parameter, double value) {
  Require(sqlite3_bind_double(statement_.get(), parameter, value));
}

void Statement::BindText(int parameter, std::string_view value) {
  if (value.empty()) value = "";  // A null pointer would bind NULL.
  Require(sqlite3_bind_text64(statement_.get(), parameter, value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::BindBlob(int parameter, std::string_view value) {
  Require(sqlite3_bind_blob64(statement_.get(), parameter, value.data(), value.size(), SQLITE_STATIC));
}

void Statement::BindCell(int parameter, const Statement& row, int column) {
  Require(sqlite3_bind_value(statement_.get(), parameter, sqlite3_column_value(row.statement_.get(), column)));
}

bool Statement::Step() {
  if (sqlite3_step(statement_.get()) == SQLITE_ROW) return true;
  Require(sqlite3_reset(statement_.get()));  // Reports the step's error, if it had one.
  return false;
}

int Statement::ColumnCount() const { return sqlite3_column_count(statement_.get()); }
bool Statement::IsNull(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }
bool Statement::IsInteger(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_INTEGER; }
std::int64_t Statement::Integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
double Statement::Real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Statement::Text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Connection::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Connection::Connection(const std::string& path, std::string name)
    : name_(std::make_unique<const std::string>(std::move(name))) {
  const std::string plain_name = path.starts_with('/') ? path : "./" + path;
  sqlite3* connection = nullptr;
  // Even a reader asks to write, so that it can undo what a killed writer began. A read-only file still opens.
  const int status =
      sqlite3_open_v2(plain_name.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) throw StoreError(fmt::format("{}: {}", *name_, sqlite3_errstr(status)));
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
}

// Through SQLite's own descriptor, since closing another would drop every lock that this process has on the file.
std::string Connection::FirstBytes(std::size_t count) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  Check(file != nullptr && file->pMethods != nullptr, "the file is open");
  sqlite3_int64 size = 0;
  int status = file->pMethods->xFileSize(file, &size);
  std::string bytes(std::min<std::size_t>(size, count), '\0');
  if (status == SQLITE_OK && size > 0)
    status = file->pMethods->xRead(file, bytes.data(), static_cast<int>(bytes.size()), 0);
  if (status == SQLITE_IOERR_SHORT_READ) return "";  // Another process has just rolled it back to nothing.
  if (status != SQLITE_OK) throw StoreError(fmt::format("{}: {}", *name_, sqlite3_errstr(status)));
  return bytes;
}

std::string Connection::JournalPath() const {
  return sqlite3_filename_journal(sqlite3_db_filename(connection_.get(), "main"));
}

Statement Connection::Prepare(std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) != SQLITE_OK)
    Fail(connection_.get(), *name_);
  return {statement, *name_};
}

void Connection::Execute(const char* sql) {
  if (!ExecuteUnlessBusy(sql)) Fail(connection_.get(), *name_);
}

bool Connection::ExecuteUnlessBusy(const char* sql) {
  const int status = sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr);
  if (status != SQLITE_OK && status != SQLITE_BUSY) Fail(connection_.get(), *name_);
  return status == SQLITE_OK;
}

std::int64_t Connection::QueryInteger(std::string_view sql) {
  Statement query = Prepare(sql);
  Check(query.Step(), "the query has a row");
  return query.Integer(0);
}

}  // namespace fakefleet::sqlite

#include "reports/store/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <chrono>

#include "models/core/check.h"
#include "reports/store/errors.h"

namespace fakefleet::sqlite {
namespace {

// Giving up would throw away a finished run, so this outlasts a long line of other writers.
constexpr std::chrono::milliseconds kLongestWaitForLock = std::chrono::minutes{10};

[[noreturn]] void Fail(sqlite3* connection) {
  const char* file = sqlite3_db_filename(connection, "main");
  switch (sqlite3_errcode(connection)) {
    case SQLITE_NOTADB:
      throw StoreRefused(fmt::format("{}: not a fakefleet database; name another file", file));
    case SQLITE_CORRUPT:
      throw StoreRefused(fmt::format("{}: the database is damaged; name another file", file));
    default:
      throw StoreError(fmt::format("{}: {}", file, sqlite3_errmsg(connection)));
  }
}

}  // namespace

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

void Statement::Require(int status) const {
  if (status != SQLITE_OK) Fail(sqlite3_db_handle(statement_.get()));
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

Connection::Connection(const std::string& path, IfAbsent if_absent) {
  const std::string plain_name = path.starts_with('/') ? path : "./" + path;
  const int create = if_absent == IfAbsent::kCreate ? SQLITE_OPEN_CREATE : 0;
  sqlite3* connection = nullptr;
  // Even a reader asks to write, so that it can undo what a killed writer began. A read-only file still opens.
  const int status =
      sqlite3_open_v2(plain_name.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | create, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) throw StoreError(fmt::format("{}: {}", path, sqlite3_errstr(status)));
  sqlite3_busy_timeout(connection, static_cast<int>(kLongestWaitForLock.count()));
}

Statement Connection::Prepare(std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) != SQLITE_OK)
    Fail(connection_.get());
  return Statement(statement);
}

void Connection::Execute(const char* sql) {
  if (sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) Fail(connection_.get());
}

std::int64_t Connection::QueryInteger(std::string_view sql) {
  Statement query = Prepare(sql);
  Check(query.Step(), "the query has a row");
  return query.Integer(0);
}

}  // namespace fakefleet::sqlite

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

// Thin owners of SQLite's handles, each for one thread. A failure throws StoreError, which names the file.
namespace fakefleet::sqlite {

// Must not outlive its Connection. Parameters count from 1 and columns from 0, as in SQLite.
class Statement {
 public:
  void BindNull(int parameter);
  void BindInteger(int parameter, std::int64_t value);
  void BindReal(int parameter, double value);
  // These do not copy `value`, which must last until the statement has run.
  void BindText(int parameter, std::string_view value);
  void BindBlob(int parameter, std::string_view value);
  // Binds a copy of a cell of another statement's current row, whatever its type.
  void BindCell(int parameter, const Statement& row, int column);

  // Moves to the next row. After the last it returns false, and the statement is ready to run again.
  bool Step();

  [[nodiscard]] int ColumnCount() const;
  [[nodiscard]] bool IsNull(int column) const;
  [[nodiscard]] bool IsInteger(int column) const;
  [[nodiscard]] std::int64_t Integer(int column) const;
  [[nodiscard]] double Real(int column) const;
  [[nodiscard]] std::string_view Text(int column) const;  // Valid until the next step.

 private:
  friend class Connection;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };

  Statement(sqlite3_stmt* statement, const std::string& name) : statement_(statement), name_(&name) {}
  void Require(int status) const;

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
  const std::string* name_;
};

// The file must exist, and opening it changes nothing. Closing it rolls back a transaction that was not committed.
class Connection {
 public:
  // `path` is always a file's name, even if it looks like ":memory:" or a URI. Errors call it `name`.
  Connection(const std::string& path, std::string name);
  explicit Connection(const std::string& path) : Connection(path, path) {}

  // The start of the file as it stands, without a lock. Fewer if it is shorter.
  [[nodiscard]] std::string FirstBytes(std::size_t count);
  [[nodiscard]] std::string JournalPath() const;

  [[nodiscard]] Statement Prepare(std::string_view sql);
  // Runs any number of statements, and discards their rows.
  void Execute(const char* sql);
  // Likewise, but stops and returns false if another connection keeps a lock that it needs for over a moment.
  [[nodiscard]] bool ExecuteUnlessBusy(const char* sql);
  // The first value of a query that has one.
  [[nodiscard]] std::int64_t QueryInteger(std::string_view sql);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  std::unique_ptr<const std::string> name_;  // Statements point to it, so it must not move.
  std::unique_ptr<sqlite3, Close> connection_;
};

inline bool StartsLikeADatabase(std::string_view bytes) { return bytes.starts_with("SQLite format 3"); }

}  // namespace fakefleet::sqlite

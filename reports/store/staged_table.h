#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "reports/store/sqlite.h"

namespace fakefleet {

// One run's rows for one table, kept until the run is committed: the newest in memory, the rest in a nameless file
// beside the database. A cell is an integer, a double, text, a std::optional of one of them, or a NumberOrBlob.
class StagedTable {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using NumberOrBlob = std::variant<std::optional<std::int64_t>, Blob>;

  StagedTable(std::string_view name, std::string_view database_path) : name_(name), database_path_(database_path) {}

  // The cells are the table's columns, as schema.cc lists them. No two rows may have the same key.
  template <typename... Cells>
  void Add(std::uint32_t key, const Cells&... cells) {
    cells_per_row_ = sizeof...(cells);
    Write(key);
    (Encode(cells), ...);
    if (++rows_ % kRowsPerStatement == 0) EndBatch();
  }

  // Adds a row whose key is the number of rows before it.
  template <typename... Cells>
  void Append(const Cells&... cells) {
    Add(rows(), cells...);
  }

  [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(rows_); }

  void InsertInto(sqlite::Connection& database, std::int64_t run_id);

 private:
  enum class Tag : char { kNull, kInteger, kReal, kText, kBlob };
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static constexpr std::size_t kRowsPerStatement = 64;

  template <typename... Values>
  void Write(Values... values) {
    (chunk_.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  }

  template <typename T>
  void Encode(const T& cell) {
    if constexpr (std::is_integral_v<T>) {
      Write(Tag::kInteger, static_cast<std::int64_t>(cell));
    } else if constexpr (std::is_floating_point_v<T>) {
      Write(Tag::kReal, double{cell});
    } else {
      EncodeBytes(Tag::kText, cell);
    }
  }
  template <typename T>
  void Encode(const std::optional<T>& cell) {
    cell ? Encode(*cell) : Write(Tag::kNull);
  }
  void Encode(const NumberOrBlob& cell);
  void EncodeBytes(Tag tag, std::string_view bytes);

  static void BindCell(sqlite::Statement& insert, int parameter, const char*& in);

  void EndBatch();  // Moves a full chunk to the file.
  [[noreturn]] void FailOnFile() const;

  std::string name_, database_path_;
  std::size_t cells_per_row_ = 0, rows_ = 0;
  std::string chunk_;  // Each row is its key, then for each cell a Tag and the value.
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::vector<std::size_t> spilled_sizes_;  // Each chunk in the file holds whole statements' worth of rows.
};

}  // namespace fakefleet

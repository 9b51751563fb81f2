#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/store/sqlite.h"

namespace fakefleet {

// One run's rows for one table, kept until the run is committed: the newest in memory, the rest in a nameless file
// beside the database. A cell is an integer, a double, text, or a std::optional of one of them.
class StagedTable {
 public:
  StagedTable(std::string_view name, std::string database_path);

  // The cells are the table's columns after `id`. No two rows may have the same key.
  template <typename... Cells>
  void Add(std::uint32_t key, const Cells&... cells) {
    cells_per_row_ = sizeof...(cells);
    MakeRoom(sizeof(key) + (MostBytes(cells) + ...));
    char* end = Write(chunk_.data() + used_, key);
    ((end = Encode(end, cells)), ...);
    used_ = end - chunk_.data();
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
  enum class Tag : char { kNull, kSmallInteger, kInteger, kReal, kText };
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  class Inserter;

  static constexpr std::size_t kRowsPerStatement = 64;
  static constexpr std::size_t kMostBytesOfNumber = sizeof(Tag) + sizeof(std::int64_t);

  template <typename T>
  static char* Write(char* out, T value) {
    std::memcpy(out, &value, sizeof(value));
    return out + sizeof(value);
  }

  template <typename T>
  static std::size_t MostBytes(const T& cell) {
    if constexpr (std::is_arithmetic_v<T>)
      return kMostBytesOfNumber;
    else if constexpr (std::is_convertible_v<T, std::string_view>)
      return kMostBytesOfNumber + cell.size();
    else
      return cell ? MostBytes(*cell) : sizeof(Tag);
  }

  template <typename T>
  static char* Encode(char* out, const T& cell) {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::uint32_t) && std::is_unsigned_v<T>) {
      return Write(Write(out, Tag::kSmallInteger), std::uint32_t{cell});
    } else if constexpr (std::is_integral_v<T>) {
      return Write(Write(out, Tag::kInteger), static_cast<std::int64_t>(cell));
    } else if constexpr (std::is_floating_point_v<T>) {
      return Write(Write(out, Tag::kReal), double{cell});
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      out = Write(Write(out, Tag::kText), std::uint64_t{cell.size()});
      return out + cell.copy(out, cell.size());
    } else {
      return cell ? Encode(out, *cell) : Write(out, Tag::kNull);
    }
  }

  void MakeRoom(std::size_t bytes) {
    if (used_ + bytes > chunk_.size()) chunk_.resize(2 * (used_ + bytes));
  }
  void EndBatch();
  void Spill();
  [[noreturn]] void FailOnFile() const;

  std::string name_, database_path_;
  std::size_t cells_per_row_ = 0, rows_ = 0;
  std::vector<char> chunk_;
  std::size_t used_ = 0;
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::vector<std::size_t> spilled_sizes_;  // Each chunk in the file holds whole statements' worth of rows.
};

}  // namespace fakefleet

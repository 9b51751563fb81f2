#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/diagnostics.h"

namespace fakefleet {

// The position of a column in the header.
enum class TableColumn : std::uint32_t {};

// Reads a table of text one row at a time. Its first line is the header, which also shows whether commas, tabs, bars or
// semicolons part the cells. Cells may be quoted, and lose the spaces around them; blank lines are skipped. Mistakes
// are reported with their line and column, and reading goes on.
class TableReader {
 public:
  // Reads the header. The source and the diagnostics must outlive it.
  TableReader(ByteSource& source, std::string file, Diagnostics& diagnostics);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  // As written. Empty if the table has none, which has been reported.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  // The column with the first of these names that any has. Case, spaces, dashes and underscores do not count.
  [[nodiscard]] std::optional<TableColumn> Find(std::initializer_list<std::string_view> names) const;
  // The same, and an error if there is none.
  [[nodiscard]] std::optional<TableColumn> Require(std::initializer_list<std::string_view> names) const;

  // Moves to the next row that has a cell for each column, reporting those that do not. False at the end.
  bool Next();

  // Cells last until the next call of Next.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  [[nodiscard]] std::string_view operator[](TableColumn column) const {
    return cells_[static_cast<std::size_t>(column)];
  }
  // Anything else, an empty cell too, is an error.
  [[nodiscard]] std::optional<double> Number(TableColumn column, double min, double max) const;
  // It may be written as 8.0.
  [[nodiscard]] std::optional<std::int64_t> Integer(TableColumn column, std::int64_t min, std::int64_t max) const;

  // On which the row starts.
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] Location Locate(TableColumn column) const;
  void Error(TableColumn column, std::string problem, std::string fix) const;

 private:
  std::optional<std::string_view> ReadLine();
  bool ReadRecord();
  void Split(std::string_view line);
  void SplitQuoted(std::string_view line);
  std::string_view TakeQuoted(std::string_view rest);

  ByteSource& source_;
  std::string file_;
  Diagnostics& diagnostics_;
  char separator_ = 0;
  int lines_read_ = 0, line_ = 0, header_line_ = 0;
  bool is_broken_ = false;
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;
  // Most cells point into the source's own memory. These hold the others.
  std::string long_line_, unquoted_;
  std::vector<std::size_t> cell_ends_;
};

}  // namespace fakefleet

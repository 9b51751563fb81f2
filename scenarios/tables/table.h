#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/document.h"
#include "scenarios/document/stray_text.h"
#include "scenarios/tables/records.h"
#include "scenarios/text/number.h"

namespace fakefleet {

// The position of a column in the header.
enum class TableColumn : std::uint32_t {};

// Whether a cell is empty or says that it has no value, as NA, NULL, None, Unknown and - do.
bool IsMissingValue(std::string_view cell);

// Reads a table of text one row at a time; docs/traces.md lists the forms that it may take. Mistakes are reported with
// their line and column, and reading goes on.
class TableReader {
 public:
  using Cells = std::span<const std::string_view>;

  // Reads the header, which `known_columns` help to tell from a title. The source and the diagnostics must outlive it.
  TableReader(ByteSource& source, std::string file, Diagnostics& diagnostics,
              std::span<const std::string_view> known_columns = {});
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  // As written. Empty if the table has none, which has been reported.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  // Null unless it is a log, whose columns then stand for the header.
  [[nodiscard]] const LogForm* log() const { return dialect_.log; }
  // Reports the file if it looks like kubectl's output. A table may too, so ask only once it has proved useless.
  [[nodiscard]] bool RefuseKubectlOutput() const;
  // The column with the first of these names that any has. Case, spaces, dashes and underscores do not count.
  [[nodiscard]] std::optional<TableColumn> Find(std::initializer_list<std::string_view> names) const;
  // The same, and an error if there is none.
  [[nodiscard]] std::optional<TableColumn> Require(std::initializer_list<std::string_view> names) const;
  // The column of this name, or else the only one that adds a unit to it. The caller must honour or refuse that unit.
  [[nodiscard]] std::optional<TableColumn> FindWithUnit(std::string_view name) const;

  // The values of such columns together show whether decimals follow a point or a comma.
  void ExpectNumbers(TableColumn column) { sums_[static_cast<std::size_t>(column)].has_numbers = true; }
  // The mark that the user has stated, if any, and the advice on how to state it.
  void StateDecimalMark(std::optional<DecimalMark> mark, std::string advice);

  // For a program that never quotes its cells, with the advice for a row in which one holds the separator.
  void ExpectNoQuotes(std::string advice);

  // Moves to the next row that has a cell for each column, reporting those that do not. Passes over empty rows,
  // comments, repeated headers, totals and footers. False at the end.
  bool Next();
  // Shows this row and all later ones, without moving. It keeps them in memory, so it is for cells that are in doubt.
  void LookAhead(const std::function<void(Cells)>& visit) const;

  // Cells last until the next call of Next.
  [[nodiscard]] Cells cells() const { return row_.cells(); }
  [[nodiscard]] std::string_view operator[](TableColumn column) const {
    return cells()[static_cast<std::size_t>(column)];
  }
  // Reports any of these cells that was cut to fit its width, or that another column of its name contradicts.
  // False if there is one.
  bool CheckCells(std::span<const TableColumn> columns) const;

  // Anything else, an empty cell too, is an error.
  [[nodiscard]] std::optional<double> Number(TableColumn column, double min, double max) const;
  // It may be written as 8.0.
  [[nodiscard]] std::optional<std::int64_t> Integer(TableColumn column, std::int64_t min, std::int64_t max) const;
  // The number that `text`, a part of the cell, stands for. One that could be read in two ways is reported, and given
  // all the same; text that is no number is not reported.
  [[nodiscard]] std::optional<double> NumberIn(TableColumn column, std::string_view text) const;

  // On which the row starts.
  [[nodiscard]] int line() const { return row_.line(); }
  [[nodiscard]] Location Locate(TableColumn column) const;
  void Error(TableColumn column, std::string problem, std::string fix) const;
  void Guess(TableColumn column, std::string problem, std::string fix) const;
  void Warn(TableColumn column, std::string_view text) const;

 private:
  // What has been read of a column, by which a row of totals is known.
  struct ColumnSum {
    bool has_numbers = false;
    std::size_t values = 0;
    double sum = 0;

    void Add(double value) {
      ++values;
      sum += value;
    }
  };
  // What is known of the table's decimal mark.
  struct MarkEvidence {
    std::optional<DecimalMark> stated;
    std::string advice;
    bool shows_point = false, shows_comma = false, has_looked_ahead = false;
    int assumed_point_on = 0;  // A line.
  };

  void StopAt(const MalformedText& fault) const;
  void ReadHeader(std::span<const std::string_view> known_columns);
  bool ReadRow();
  bool NextRecord();
  [[nodiscard]] bool IsNote() const;
  bool IsAnotherHeader();
  [[nodiscard]] bool IsTotal() const;
  bool FitToHeader();
  [[nodiscard]] std::optional<DecimalMark> SettleMark(TableColumn column, std::string_view text) const;
  [[nodiscard]] Location Here() const { return {.file = file_, .line = line()}; }

  std::string file_, advice_on_width_;
  Diagnostics& diagnostics_;
  mutable TableLines lines_;  // Looking ahead fills its buffer.
  TableDialect dialect_;
  CellSplitter row_;
  std::optional<StrayText> kubectl_output_;
  int header_line_ = 0;
  mutable bool is_broken_ = false;
  std::vector<std::string> titles_, header_, keys_;
  std::vector<std::pair<TableColumn, TableColumn>> repeated_names_;  // The first column of a name, and a later one.
  std::size_t named_width_ = 0, usual_width_ = 0;
  std::size_t rows_ = 0;  // Since the last header.
  mutable std::vector<ColumnSum> sums_;
  mutable MarkEvidence mark_;
};

}  // namespace fakefleet

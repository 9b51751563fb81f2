#include "scenarios/tables/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "models/core/ascii.h"
#include "models/core/ids.h"
#include "scenarios/tables/header.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

constexpr std::size_t kBytesOfFirstLines = 1024;

bool IsFilled(std::string_view cell) { return !cell.empty(); }

// (200 rows), 200 rows in set, [200 rows x 4 columns]
bool IsRowCount(std::string_view text) {
  if (!ascii::Take(text, '(')) ascii::Take(text, '[');
  return !ascii::TakeDigits(text).empty() && text.starts_with(" row");
}

bool IsTotalLabel(std::string_view cell) {
  if (cell.empty() || !ascii::IsLetter(cell.front())) return false;
  return ascii::IsOneOf(cell.substr(0, cell.find(':')),
                        {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt"});
}

// No library tells Windows-1252 from the other code pages in a small table, and a wrong guess would change names.
void RequireUtf8(const TableLines& lines) {
  if (lines.first_not_utf8() == 0) return;
  throw MalformedText{.line = lines.first_not_utf8(),
                      .problem = "the line is not UTF-8",
                      .fix = "name the table's encoding, as in --encoding windows-1252, or save it as UTF-8"};
}

}  // namespace

bool IsMissingValue(std::string_view cell) {
  return !ascii::StartsWithDigit(cell) && ascii::IsOneOf(cell, {"", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat",
                                                                "null", "(null)", "\\n", "none", "<none>", "unknown"});
}

TableReader::TableReader(ByteSource& source, std::string file, Diagnostics& diagnostics,
                         std::span<const std::string_view> known_columns)
    : file_(std::move(file)), diagnostics_(diagnostics), lines_(source) {
  try {
    ReadHeader(known_columns);
  } catch (const MalformedText& fault) {
    StopAt(fault);
  }
}

void TableReader::StopAt(const MalformedText& fault) const {
  diagnostics_.Error({.file = file_, .line = fault.line}, fault.problem, fault.fix);
  is_broken_ = true;
}

void TableReader::ReadHeader(std::span<const std::string_view> known_columns) {
  const HeaderPlace place = FindHeader(lines_, known_columns);
  if (place.line == 0) {
    throw MalformedText{.problem = "the table is empty", .fix = "start it with a line that names the columns"};
  }
  if (lines_.Ahead(0).substr(0, kBytesOfFirstLines).find('\0') != std::string_view::npos) {
    throw MalformedText{.problem = "the file is not text", .fix = "save it as CSV in UTF-8"};
  }
  RequireUtf8(lines_);
  kubectl_output_ = RecogniseKubectlOutput(lines_.Ahead(kBytesOfFirstLines));
  if (!place.is_recognised && RefuseKubectlOutput()) {
    is_broken_ = true;
    return;
  }
  if (place.stray_row > 0) {
    throw MalformedText{.line = place.stray_row,
                        .problem = fmt::format("this row is above the header, which is on line {}", place.line),
                        .fix = "move the header to the top, or start this line with #"};
  }
  dialect_ = place.dialect;
  header_line_ = place.line;
  if (dialect_.log != nullptr) {
    header_.assign(dialect_.log->columns.begin(), dialect_.log->columns.end());
  } else {
    while (lines_.number() + 1 < place.line && lines_.Next()) {
      if (!lines_.text().empty()) titles_.emplace_back(lines_.text());
    }
    row_.Next(lines_, dialect_);
    header_.assign(cells().begin(), cells().end());
  }
  advice_on_width_ = dialect_.column_ends.empty()
                         ? fmt::format("give each column one cell, and quote any that holds {:?}", dialect_.separator)
                         : "keep each cell under its dashes, or export with separators, as sacct -P does";
  sums_.resize(header_.size());
  std::map<std::string, TableColumn> firsts;
  for (const TableColumn column : IdsBelow<TableColumn>(header_.size())) {
    const std::string& key = keys_.emplace_back(HeadingKey(header_[Index(column)]));
    if (header_[Index(column)].empty()) continue;
    named_width_ = Index(column) + 1;
    if (const auto [first, is_new] = firsts.emplace(key, column); !is_new)
      repeated_names_.emplace_back(first->second, column);
  }
}

bool TableReader::RefuseKubectlOutput() const {
  if (!kubectl_output_) return false;
  diagnostics_.Error({.file = file_, .line = 1}, fmt::format("this is {}", kubectl_output_->what),
                     std::string(kubectl_output_->fix));
  return true;
}

std::optional<TableColumn> TableReader::Find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(keys_, HeadingKey(name));
    if (found != keys_.end()) return static_cast<TableColumn>(found - keys_.begin());
  }
  return std::nullopt;
}

std::optional<TableColumn> TableReader::Require(std::initializer_list<std::string_view> names) const {
  const std::optional<TableColumn> column = Find(names);
  if (!column && !header_.empty()) {
    diagnostics_.Error({.file = file_, .line = header_line_}, fmt::format("there is no column {}", *names.begin()),
                       "add it, or give that name to the column that holds it");
  }
  return column;
}

std::optional<TableColumn> TableReader::FindWithUnit(std::string_view name) const {
  std::optional<TableColumn> found = Find({name});
  if (found) return found;
  const std::string key = HeadingKey(name);
  for (const TableColumn column : IdsBelow<TableColumn>(header_.size())) {
    const HeadingParts parts = SplitHeading(header_[Index(column)]);
    const std::string stem = HeadingKey(parts.name);
    if (stem != key && stem + HeadingKey(parts.unit) != key) continue;
    if (found && keys_[Index(column)] != keys_[Index(*found)]) return std::nullopt;
    if (!found) found = column;
  }
  return found;
}

bool TableReader::ReadRow() {
  try {
    if (is_broken_ || !row_.Next(lines_, dialect_)) return false;
    RequireUtf8(lines_);
    return true;
  } catch (const MalformedText& fault) {
    StopAt(fault);
    return false;
  }
}

// A line that is there for people: a rule, a comment, a count of the rows, or the title of a file that was joined on.
bool TableReader::IsNote() const {
  if (IsDecoration(row_.cells()) || std::ranges::find(titles_, lines_.text()) != titles_.end()) return true;
  const bool is_alone = std::ranges::count_if(cells(), IsFilled) == 1;
  // A spreadsheet quotes a comment that holds the separator, and a whole row in quotes may be of a job called #1.
  if (cells().front().starts_with('#') && is_alone && !IsMissingValue(cells().front())) return true;
  if (IsComment(lines_.text()) && lines_.number() == line()) {
    if (cells().size() != header_.size()) return true;
    if (HeadingKey(cells().front()) != keys_.front()) {
      Warn({}, "a row that starts with # is left out; if it is no comment, put its first cell in double quotes");
      return true;
    }
  }
  return (is_alone || !dialect_.column_ends.empty()) && IsRowCount(ascii::Trimmed(lines_.text()));
}

// Files that are joined repeat their header. Other names, or units, would change the meaning of the rows below.
bool TableReader::IsAnotherHeader() {
  std::size_t in_place = 0;
  std::size_t elsewhere = 0;
  bool has_unit = false;
  for (std::size_t i = 0; i < cells().size(); ++i) {
    if (cells()[i].empty()) continue;
    const std::string key = HeadingKey(cells()[i]);
    if (i < keys_.size() && key == keys_[i]) {
      ++in_place;
    } else if (elsewhere < 2 && !key.empty() && std::ranges::find(keys_, key) != keys_.end()) {
      ++elsewhere;
    }
    const std::string_view unit = SplitHeading(cells()[i]).is_bracketed ? SplitHeading(cells()[i]).unit : cells()[i];
    has_unit = has_unit || (i < sums_.size() && sums_[i].has_numbers && (SecondsInUnit(unit) || MemorySuffix(unit)));
  }
  if (std::cmp_equal(in_place, std::ranges::count_if(header_, IsFilled))) {
    rows_ = 0;
    for (ColumnSum& column : sums_) column = {.has_numbers = column.has_numbers};
    return true;
  }
  if (in_place + elsewhere >= 2) {
    StopAt({line(), fmt::format("this header differs from the one on line {}", header_line_),
            "give the two tables as two files"});
    return true;
  }
  if (has_unit && rows_ == 0) {
    diagnostics_.Error(Here(), "this row holds units", "move each into its column's name, as in duration (min)");
    return true;
  }
  return false;
}

// A job may be called total, so the label is not enough: a column that is read must add up, or lack its number.
bool TableReader::IsTotal() const {
  const auto label = std::ranges::find_if(cells(), IsFilled);
  if (label == cells().end() || !IsTotalLabel(*label)) return false;
  bool is_total = cells().size() < named_width_;
  for (std::size_t i = 0; i < std::min(cells().size(), sums_.size()); ++i) {
    if (sums_[i].values == 0) continue;
    const std::optional<double> with_point = ParseNumber(cells()[i], DecimalMark::kPoint);
    const std::optional<double> with_comma = ParseNumber(cells()[i], DecimalMark::kComma);
    const auto is_sum = [sum = sums_[i].sum](std::optional<double> value) {
      return value && sum > 0 && std::abs(*value - sum) <= sum * 1e-6;
    };
    is_total = is_total || is_sum(with_point) || is_sum(with_comma) ||
               (!with_point && !with_comma && sums_[i].values >= rows_);
  }
  diagnostics_.Warn(
      Here(),
      is_total ? "a row of totals is left out"
               : fmt::format("the row {} is not the sum of those above, so it is read like any other", Quote(*label)));
  return is_total;
}

// Only empty cells at the end of a row, and of the header, may differ.
bool TableReader::FitToHeader() {
  std::vector<std::string_view>& row = row_.cells();
  const std::size_t width = row.size();
  while (row.size() > header_.size() && row.back().empty()) row.pop_back();
  if (row.size() < named_width_ || row.size() > header_.size()) {
    diagnostics_.Error(Here(), fmt::format("the header has {} cells, and this row has {}", header_.size(), row.size()),
                       advice_on_width_);
    return false;
  }
  if (usual_width_ == 0) usual_width_ = width;
  if (width > std::max(usual_width_, header_.size()) && !row.back().empty()) {
    diagnostics_.Warn(Here(), "a row has more separators than the first, so its cells may be in the wrong columns");
  }
  row.resize(header_.size());
  return true;
}

void TableReader::ExpectNoQuotes(std::string advice) {
  if (!dialect_.column_ends.empty() || lines_.text().find('"') != std::string_view::npos) return;  // It was saved anew.
  dialect_.unquoted_width = header_.size();
  advice_on_width_ = std::move(advice);
}

bool TableReader::NextRecord() {
  while (ReadRow()) {
    if (cells().size() == header_.size()) return true;
    if (cells().empty()) continue;
    diagnostics_.Error(Here(), fmt::format("this line is not {}", dialect_.log->record), "mend it, or start it with #");
  }
  return false;
}

bool TableReader::Next() {
  if (dialect_.log != nullptr) return NextRecord();
  while (ReadRow()) {
    const bool has_number = std::ranges::any_of(cells(), ascii::StartsWithDigit);
    const bool is_ordinary = has_number && cells().size() == header_.size() && !cells().front().starts_with('#') &&
                             (cells().size() == 1 || !cells()[1].empty());
    if (!is_ordinary && (IsNote() || (!has_number && IsAnotherHeader()))) continue;
    if (IsTotal() || !FitToHeader()) continue;
    ++rows_;
    return true;
  }
  return false;
}

void TableReader::LookAhead(const std::function<void(Cells)>& visit) const {
  visit(cells());
  std::string_view text;
  try {
    text = lines_.Ahead();
  } catch (const MalformedText& fault) {
    StopAt(fault);
  }
  ByteSource source(text);
  TableLines lines(source);
  try {
    for (CellSplitter row; row.Next(lines, dialect_);) {
      if (row.cells().size() < named_width_ || IsComment(lines.text())) continue;
      row.cells().resize(header_.size());
      visit(row.cells());
    }
  } catch (const MalformedText&) {
    return;  // Next comes to the same fault, and reports it.
  }
}

bool TableReader::CheckCells(std::span<const TableColumn> columns) const {
  if (repeated_names_.empty() && dialect_.column_ends.empty()) return true;
  const std::size_t earlier_errors = diagnostics_.error_count();
  for (const TableColumn column : columns) {
    const std::string_view cell = (*this)[column];
    if (!dialect_.column_ends.empty() && cell.ends_with('+')) {
      Error(column, Quote(cell) + " was cut to fit its column", "export with separators, as sacct -P does");
    }
    const auto differs = [&](const auto& pair) { return pair.first == column && (*this)[pair.second] != cell; };
    if (const auto other = std::ranges::find_if(repeated_names_, differs); other != repeated_names_.end()) {
      Error(column,
            fmt::format("two columns have this name, and hold {} and {}", Quote(cell), Quote((*this)[other->second])),
            "rename or remove one of them");
    }
  }
  return diagnostics_.error_count() == earlier_errors;
}

Location TableReader::Locate(TableColumn column) const {
  return {.file = file_, .line = line(), .path = Printable(header_[Index(column)])};
}

void TableReader::Error(TableColumn column, std::string problem, std::string fix) const {
  diagnostics_.Error(Locate(column), std::move(problem), std::move(fix));
}

void TableReader::Guess(TableColumn column, std::string problem, std::string fix) const {
  diagnostics_.Guess(Locate(column), std::move(problem), std::move(fix));
}

void TableReader::Warn(TableColumn column, std::string_view text) const {
  if (!diagnostics_.Repeat(text)) diagnostics_.Warn(Locate(column), std::string(text));
}

}  // namespace fakefleet

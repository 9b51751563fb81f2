#include "scenarios/tables/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "models/core/ids.h"
#include "scenarios/document/document.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::size_t kLongestRow = std::size_t{16} << 20U;
constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view Trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string Folded(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c != ' ' && c != '_' && c != '-') folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return folded;
}

// The commonest one outside quotes.
char SeparatorOf(std::string_view header) {
  std::string unquoted;
  bool is_quoted = false;
  for (const char c : header) {
    is_quoted ^= c == '"';
    if (!is_quoted) unquoted += c;
  }
  return std::ranges::max({',', '\t', '|', ';'}, {}, [&unquoted](char c) { return std::ranges::count(unquoted, c); });
}

std::optional<double> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

TableReader::TableReader(ByteSource& source, std::string file, Diagnostics& diagnostics)
    : source_(source), file_(std::move(file)), diagnostics_(diagnostics) {
  if (ReadRecord()) {
    header_.assign(cells_.begin(), cells_.end());
    header_line_ = line_;
  } else if (!is_broken_) {
    diagnostics_.Error({.file = file_}, "the table is empty", "start it with a line that names the columns");
  }
}

std::optional<TableColumn> TableReader::Find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header_, Folded(name), Folded);
    if (found != header_.end()) return static_cast<TableColumn>(found - header_.begin());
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

std::optional<std::string_view> TableReader::ReadLine() {
  std::string_view chunk = source_.Peek();
  if (chunk.empty()) return std::nullopt;
  ++lines_read_;
  long_line_.clear();
  std::size_t end = chunk.find('\n');
  while (end == kNowhere && !chunk.empty()) {
    long_line_ += chunk;
    if (long_line_.size() > kLongestRow) {
      throw MalformedText{.line = lines_read_, .problem = "the line is over 16 MiB", .fix = "is this a table of text?"};
    }
    source_.Skip(chunk.size());
    chunk = source_.Peek();
    end = chunk.find('\n');
  }
  std::string_view line = chunk.substr(0, end);
  source_.Skip(std::min(line.size() + 1, chunk.size()));
  if (!long_line_.empty()) line = long_line_.append(line);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void TableReader::Split(std::string_view line) {
  for (std::size_t end = 0; end != kNowhere; line.remove_prefix(end + 1)) {
    end = line.find(separator_);
    cells_.push_back(Trimmed(line.substr(0, end)));
  }
}

// Adds the text up to the closing quote, which may be on a later line, to `unquoted_`. Returns what follows it.
std::string_view TableReader::TakeQuoted(std::string_view rest) {
  while (true) {
    const std::size_t quote = rest.find('"');
    unquoted_ += rest.substr(0, quote);
    if (quote != kNowhere) {
      rest.remove_prefix(quote + 1);
      if (!rest.starts_with('"')) return rest;
      unquoted_ += '"';
      rest.remove_prefix(1);
      continue;
    }
    const std::optional<std::string_view> next = ReadLine();
    if (!next || unquoted_.size() > kLongestRow) {
      throw MalformedText{.line = line_,
                          .problem = fmt::format("the quote that opens cell {} is never closed", cell_ends_.size() + 1),
                          .fix = "close it, and double any quote inside a quoted cell"};
    }
    unquoted_ += '\n';
    rest = *next;
  }
}

void TableReader::SplitQuoted(std::string_view line) {
  unquoted_.clear();
  cell_ends_.clear();
  for (std::size_t end = 0; end != kNowhere; line.remove_prefix(end + 1)) {
    const std::size_t start = line.find_first_not_of(' ');
    if (start != kNowhere && line[start] == '"') line = TakeQuoted(line.substr(start + 1));
    end = line.find(separator_);
    unquoted_ += Trimmed(line.substr(0, end));
    cell_ends_.push_back(unquoted_.size());
  }
  std::size_t start = 0;
  for (const std::size_t end : cell_ends_) {
    cells_.push_back(std::string_view(unquoted_).substr(start, end - start));
    start = end;
  }
}

bool TableReader::ReadRecord() {
  if (is_broken_) return false;
  try {
    while (const std::optional<std::string_view> line = ReadLine()) {
      line_ = lines_read_;
      if (header_.empty()) {
        if (line->find_first_of(std::string_view("\0\r", 2)) != kNowhere) {
          throw MalformedText{.line = line_,
                              .problem = "the header is not a line of UTF-8 text",
                              .fix = "save the table as CSV in UTF-8, with LF or CRLF after each line"};
        }
        separator_ = SeparatorOf(*line);
      }
      cells_.clear();
      line->find('"') == kNowhere ? Split(*line) : SplitQuoted(*line);
      if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
    }
  } catch (const MalformedText& text) {
    diagnostics_.Error({.file = file_, .line = text.line}, text.problem, text.fix);
    is_broken_ = true;
  }
  return false;
}

bool TableReader::Next() {
  while (ReadRecord()) {
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() == header_.size()) return true;
    diagnostics_.Error({.file = file_, .line = line_},
                       fmt::format("the header has {} cells, and this row has {}", header_.size(), cells_.size()),
                       fmt::format("give each column one cell, and quote any that holds {:?}", separator_));
  }
  return false;
}

std::optional<double> TableReader::Number(TableColumn column, double min, double max) const {
  const std::optional<double> value = ParseNumber((*this)[column]);
  if (value && *value >= min && *value <= max) return value;
  Error(column, fmt::format("{} is {}", Quote((*this)[column]), value ? "out of range" : "not a number"),
        fmt::format("write a number from {:g} to {:g}", min, max));
  return std::nullopt;
}

std::optional<std::int64_t> TableReader::Integer(TableColumn column, std::int64_t min, std::int64_t max) const {
  std::string_view digits = (*this)[column];
  if (const std::size_t point = digits.find('.');
      point != kNowhere && digits.find_first_not_of('0', point + 1) == kNowhere) {
    digits = digits.substr(0, point);
  }
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  const bool is_whole = error == std::errc{} && end == digits.end();
  if (is_whole && value >= min && value <= max) return value;
  Error(column, fmt::format("{} is {}", Quote((*this)[column]), is_whole ? "out of range" : "not a whole number"),
        fmt::format("write a whole number from {} to {}", min, max));
  return std::nullopt;
}

Location TableReader::Locate(TableColumn column) const {
  return {.file = file_, .line = line_, .path = Printable(header_[Index(column)])};
}

void TableReader::Error(TableColumn column, std::string problem, std::string fix) const {
  diagnostics_.Error(Locate(column), std::move(problem), std::move(fix));
}

}  // namespace fakefleet

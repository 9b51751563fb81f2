#include "scenarios/tables/records.h"

#include <fmt/format.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "models/core/ascii.h"
#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

bool IsAscii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080U) == 0;
}

void ReplaceAll(std::string& text, std::string_view old, std::string_view replacement) {
  std::string replaced;
  std::string_view rest = text;
  for (std::size_t at = rest.find(old); at != std::string_view::npos; at = rest.find(old)) {
    replaced.append(rest.substr(0, at)).append(replacement);
    rest.remove_prefix(at + old.size());
  }
  if (rest.size() < text.size()) text = replaced.append(rest);
}

constexpr std::size_t kNowhere = std::string_view::npos;

// ="007" and '007 keep a spreadsheet from taking text for a number or a formula.
std::string_view WithoutTextMark(std::string_view cell) {
  if (cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1) return cell.substr(2, cell.size() - 3);
  const bool is_marked = cell.starts_with('\'') && cell.find_first_of("0123456789=+-@") == 1 && !cell.ends_with('\'');
  return is_marked ? cell.substr(1) : cell;
}

[[noreturn]] void RefuseWideRow(int line) {
  throw MalformedText{.line = line,
                      .problem = fmt::format("the row has over {} cells", CellSplitter::kMostCells),
                      .fix = "is this a table?"};
}

}  // namespace

void TableLines::Normalise(std::string& line) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, line.data(), static_cast<int>(line.size()), &status);
  if (status == U_INVALID_CHAR_FOUND && first_not_utf8_ == 0) first_not_utf8_ = lines_read_;
  for (const std::string_view space : {"\u00a0", "\u2009", "\u202f"}) ReplaceAll(line, space, " ");
  ReplaceAll(line, "\ufeff", "");  // Joined files have a byte order mark each.
}

bool TableLines::Read(std::string& line) {
  // Both ends are sought within a window, or each line would search a whole chunk for the end that its file lacks.
  constexpr std::size_t kWindowBytes = 256;
  std::string_view window = source_.Peek().substr(0, kWindowBytes);
  if (window.empty()) return false;
  ++lines_read_;
  line.clear();
  for (; !window.empty(); window = source_.Peek().substr(0, kWindowBytes)) {
    std::string_view part = window.substr(0, window.find('\n'));
    part = part.substr(0, part.find('\r'));
    line += part;
    if (part.size() < window.size()) {
      const bool ends_in_return = window[part.size()] == '\r';
      source_.Skip(part.size() + 1);
      if (ends_in_return && source_.Peek().starts_with('\n')) source_.Skip(1);
      break;
    }
    source_.Skip(part.size());
    if (line.size() > kLongestTableRow) {
      throw MalformedText{.line = lines_read_, .problem = "the line is over 16 MiB", .fix = "is this a table of text?"};
    }
  }
  if (!IsAscii(line)) Normalise(line);
  return true;
}

bool TableLines::Next() {
  if (passed_ < ahead_.size()) {
    text_.assign(ahead_, passed_, ahead_.find('\n', passed_) - passed_);
    passed_ += text_.size() + 1;
  } else if (!Read(text_)) {
    return false;
  }
  ++number_;
  return true;
}

std::string_view TableLines::Ahead(std::size_t bytes) {
  ahead_.erase(0, std::exchange(passed_, 0));
  for (std::string line; ahead_.size() <= bytes && Read(line);) ahead_.append(line) += '\n';
  return ahead_;
}

inline void CellSplitter::Add(std::string_view cell) {
  if (cells_.size() == kMostCells) RefuseWideRow(line_);
  cell = ascii::Trimmed(cell);
  if (cell.starts_with('=') || cell.starts_with('\'')) cell = WithoutTextMark(cell);
  cells_.emplace_back(cell.data(), cell.size());
}

void CellSplitter::Split(std::string_view line, char separator) {
  for (std::size_t end = 0; end != kNowhere; line.remove_prefix(end + 1)) {
    end = line.find(separator);
    Add(line.substr(0, end));
  }
}

// A line that does not keep to the columns is one cell.
void CellSplitter::SplitByWidths(std::string_view line, const std::vector<std::size_t>& ends) {
  const auto is_overrun = [line](std::size_t end) { return end < line.size() && line[end] != ' '; };
  std::size_t start = 0;
  if (std::none_of(ends.begin(), ends.end() - 1, is_overrun)) {
    for (std::size_t column = 0; column + 1 < ends.size(); ++column) {
      Add(line.substr(start, ends[column] - start));
      start = std::min(ends[column], line.size());
    }
  }
  Add(line.substr(start));
}

// Adds the text up to the closing quote, which may be on a later line, to `unquoted_`. Returns what follows it.
std::string_view CellSplitter::TakeQuoted(TableLines& lines, std::string_view rest) {
  while (true) {
    const std::size_t quote = rest.find('"');
    unquoted_ += rest.substr(0, quote);
    if (quote != kNowhere) {
      rest.remove_prefix(quote + 1);
      if (!ascii::Take(rest, '"')) return rest;
      unquoted_ += '"';
      continue;
    }
    if (!lines.Next() || unquoted_.size() > kLongestTableRow) {
      throw MalformedText{.line = line_,
                          .problem = fmt::format("the quote that opens cell {} is never closed", cell_ends_.size() + 1),
                          .fix = "close it, and double any quote inside a quoted cell"};
    }
    unquoted_ += '\n';
    rest = lines.text();
  }
}

void CellSplitter::SplitQuoted(TableLines& lines, char separator) {
  unquoted_.clear();
  cell_ends_.clear();
  std::string_view line = lines.text();
  for (std::size_t end = 0; end != kNowhere && cell_ends_.size() <= kMostCells; line.remove_prefix(end + 1)) {
    const std::size_t start = line.find_first_not_of(' ');
    const int opened_on = lines.number();
    if (start != kNowhere && line[start] == '"') line = TakeQuoted(lines, line.substr(start + 1));
    end = line.find(separator);
    const std::string_view unquoted = ascii::Trimmed(line.substr(0, end));
    if (lines.number() > opened_on && !unquoted.empty()) {  // Two stray quotes would swallow the rows between them.
      throw MalformedText{.line = opened_on,
                          .problem = fmt::format("the quote that opens cell {} ends inside a cell on line {}",
                                                 cell_ends_.size() + 1, lines.number()),
                          .fix = "close it, and double any quote inside a quoted cell"};
    }
    unquoted_ += unquoted;
    cell_ends_.push_back(unquoted_.size());
  }
  std::size_t start = 0;
  for (const std::size_t end : cell_ends_) {
    Add(std::string_view(unquoted_).substr(start, end - start));
    start = end;
  }
}

void CellSplitter::SplitWithQuotes(TableLines& lines, const TableDialect& dialect) {
  const std::string_view line = lines.text();
  const bool fits_as_it_is = dialect.unquoted_width > 0 &&
                             std::cmp_equal(std::ranges::count(line, dialect.separator) + 1, dialect.unquoted_width);
  // A lone quote in a comment must not swallow the rows below.
  if (!fits_as_it_is && !(IsComment(line) && std::ranges::count(line, '"') % 2 == 1)) {
    SplitQuoted(lines, dialect.separator);
    return;
  }
  Split(line, dialect.separator);
  for (std::string_view& cell : cells_) {
    if (cell.starts_with('"') && cell.find('"', 1) == cell.size() - 1) cell = cell.substr(1, cell.size() - 2);
  }
}

bool CellSplitter::Next(TableLines& lines, const TableDialect& dialect) {
  cells_.clear();
  if (!lines.Next()) return false;
  line_ = lines.number();
  if (dialect.log != nullptr) {
    if (!IsLogComment(lines.text()) && !dialect.log->split(lines.text(), cells_)) cells_ = {lines.text()};
  } else if (!dialect.column_ends.empty()) {
    SplitByWidths(lines.text(), dialect.column_ends);
  } else if (lines.text().find('"') == kNowhere) {
    Split(lines.text(), dialect.separator);
  } else {
    SplitWithQuotes(lines, dialect);
  }
  return true;
}

bool IsComment(std::string_view line) {
  ascii::TakeSpaces(line);
  return line.starts_with('#') && !line.starts_with("#N/A");
}

bool IsDecoration(const std::vector<std::string_view>& cells) {
  const auto draws = [](std::string_view cell) { return cell.find_first_not_of("-+=:| ") == kNowhere; };
  return std::ranges::all_of(cells, draws) || (cells.size() == 1 && cells.front().starts_with("```"));
}

}  // namespace fakefleet

#include "reports/page/markup.h"

#include <algorithm>

#include "reports/text/terminal.h"

namespace fakefleet::page {
namespace {

// Where the character with this index starts in UTF-8.
std::size_t OffsetOf(std::string_view text, std::size_t index) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (DisplayWidth(text.substr(offset, 1)) == 1 && index-- == 0) return offset;
  }
  return text.size();
}

}  // namespace

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : Harmless(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      Append(escaped, "&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

std::string Shortened(std::string_view text, std::size_t width) {
  const std::string whole = Harmless(text);
  const std::size_t length = DisplayWidth(whole);
  if (length <= width) return Escaped(whole);
  const std::size_t tail = width / 2;
  return Escaped(whole.substr(0, OffsetOf(whole, width - tail - 1)) + "…" +
                 whole.substr(OffsetOf(whole, length - tail)));
}

bool IsNumeric(const Table& table, std::size_t column) {
  return std::ranges::any_of(table.rows, [column](const auto& row) { return CellAt(row, column).value.has_value(); });
}

Cell CellAt(const std::vector<Cell>& row, std::size_t column) { return column < row.size() ? row[column] : Cell{}; }

std::string FormatInterval(const Interval& interval, Unit unit) {
  return Format(interval.low, unit) + " to " + Format(interval.high, unit);
}

}  // namespace fakefleet::page

#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "reports/page/page.h"

// What the writers share.
namespace fakefleet::page {

// Stays text in HTML and SVG, between tags or in a quoted attribute.
std::string Escaped(std::string_view text);

// Escaped, and cut to `width` characters in the middle, since names tend to differ at their ends.
std::string Shortened(std::string_view text, std::size_t width);

// Whether the column holds numbers, which are aligned to the right.
bool IsNumeric(const Table& table, std::size_t column);

// The cell of a row, which is empty if the row is short.
Cell CellAt(const std::vector<Cell>& row, std::size_t column);

// "1m to 2m30s"
std::string FormatInterval(const Interval& interval, Unit unit);

template <typename... Arguments>
void Append(std::string& out, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  out += fmt::format(format, std::forward<Arguments>(arguments)...);
}

}  // namespace fakefleet::page

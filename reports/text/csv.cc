#include "reports/text/csv.h"

#include <charconv>
#include <cmath>

#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

bool IsNumber(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() && std::isfinite(value);
}

// Some spreadsheets trim a cell before they read it.
bool IsFormula(std::string_view text) {
  return text.find_first_of("=+-@") == text.find_first_not_of(' ') && text.find_first_of("=+-@") != std::string::npos &&
         !IsNumber(text);
}

}  // namespace

std::string CsvCell(std::string_view text) {
  std::string cell = Harmless(text);
  if (IsFormula(cell)) cell.insert(cell.begin(), '\'');
  // Where a comma is the decimal sign, spreadsheets split at semicolons.
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace fakefleet

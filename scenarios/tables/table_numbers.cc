// The numbers in a TableReader's cells, and the decimal mark that they are read with.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/core/ascii.h"
#include "models/core/ids.h"
#include "scenarios/tables/table.h"
#include "scenarios/text/quote.h"

namespace fakefleet {

using enum DecimalMark;

void TableReader::StateDecimalMark(std::optional<DecimalMark> mark, std::string advice) {
  mark_.stated = dialect_.log != nullptr ? kPoint : mark;
  mark_.advice = std::move(advice);
}

// For a number such as 1,234 or 1.234.
std::optional<DecimalMark> TableReader::SettleMark(TableColumn column, std::string_view text) const {
  if (mark_.stated) return mark_.stated;
  const bool has_point = text.find('.') != std::string_view::npos;
  if (has_point && dialect_.separator == ',' && !mark_.shows_comma) {  // Plain CSV needs no look ahead.
    if (mark_.assumed_point_on == 0) mark_.assumed_point_on = line();
    return kPoint;
  }
  if (!std::exchange(mark_.has_looked_ahead, true)) {
    LookAhead([this](Cells row) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (!sums_[i].has_numbers) continue;
        const std::string_view number = SplitOffUnit(row[i]).number;
        const bool fits_point = ParseNumber(number, kPoint).has_value();
        if (fits_point != ParseNumber(number, kComma).has_value()) {
          (fits_point ? mark_.shows_point : mark_.shows_comma) = true;
        }
      }
    });
  }
  if (mark_.shows_point != mark_.shows_comma) return mark_.shows_point ? kPoint : kComma;
  // Spreadsheets part cells by semicolons where the comma is the decimal mark, and by tabs everywhere.
  if (!has_point || mark_.shows_comma || dialect_.separator == ';') return std::nullopt;
  if (dialect_.separator == '\t') Warn(column, "the point in a number such as 1.234 is taken for a decimal point");
  return kPoint;
}

std::optional<double> TableReader::NumberIn(TableColumn column, std::string_view text) const {
  const std::optional<double> with_point = ParseNumber(text, kPoint);
  const auto* const mark_at = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark_at == text.end()) return with_point;
  if (with_point && *mark_at == '.' && text.end() - mark_at != 4) {  // Thousands come in threes.
    mark_.shows_point = true;
    return with_point;
  }

  sums_[Index(column)].has_numbers = true;
  const std::optional<double> with_comma = ParseNumber(text, kComma);
  if (!with_comma) {
    mark_.shows_point = mark_.shows_point || with_point;
    return with_point;
  }
  if (!with_point) {
    mark_.shows_comma = true;
    if (const int earlier = std::exchange(mark_.assumed_point_on, 0); earlier > 0) {
      Error(column,
            fmt::format("{} is written with a decimal comma, so a point on line {} may part thousands", Quote(text),
                        earlier),
            "write all numbers in one way" + mark_.advice);
    }
    return with_comma;
  }
  if (const std::optional<DecimalMark> mark = SettleMark(column, text)) return mark == kPoint ? with_point : with_comma;
  const auto [fraction, thousands] = std::minmax(*with_point, *with_comma);
  Error(column, fmt::format("{} could be {} or {}", Quote(text), fraction, thousands),
        fmt::format("write {:.4f} or {}{}", fraction, thousands, mark_.advice));
  return thousands;
}

std::optional<double> TableReader::Number(TableColumn column, double min, double max) const {
  const std::size_t earlier_errors = diagnostics_.error_count();
  const std::optional<double> value = NumberIn(column, (*this)[column]);
  if (diagnostics_.error_count() > earlier_errors) return std::nullopt;
  if (value && *value >= min && *value <= max) {
    sums_[Index(column)].Add(*value);
    return value;
  }
  Error(column, fmt::format("{} is {}", Quote((*this)[column]), value ? "out of range" : "not a number"),
        fmt::format("write a number from {:g} to {:g}", min, max));
  return std::nullopt;
}

std::optional<std::int64_t> TableReader::Integer(TableColumn column, std::int64_t min, std::int64_t max) const {
  constexpr double kLargestExact = 0x1p53;
  const std::string_view text = (*this)[column];
  std::optional<std::int64_t> value = ascii::ParseInteger<std::int64_t>(text);
  bool is_whole = value.has_value();
  if (!is_whole) {
    const std::size_t earlier_errors = diagnostics_.error_count();
    const std::optional<double> number = NumberIn(column, text);
    if (diagnostics_.error_count() > earlier_errors) return std::nullopt;
    is_whole = number && *number == std::floor(*number);
    if (is_whole && std::abs(*number) <= kLargestExact) value = static_cast<std::int64_t>(*number);
  }
  if (value && *value >= min && *value <= max) {
    sums_[Index(column)].Add(static_cast<double>(*value));
    return value;
  }
  Error(column, fmt::format("{} is {}", Quote(text), is_whole ? "out of range" : "not a whole number"),
        fmt::format("write a whole number from {} to {}", min, max));
  return std::nullopt;
}

}  // namespace fakefleet

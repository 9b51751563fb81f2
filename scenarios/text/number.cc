#include "scenarios/text/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>

#include "scenarios/text/scan.h"

namespace fakefleet {
namespace {

// Most cells are a few digits and perhaps a point. Both sides of the division are exact, so it rounds as from_chars
// does.
std::optional<double> ParseShortNumber(std::string_view text) {
  constexpr std::size_t kMostExactDigits = 15;
  if (text.size() > kMostExactDigits || !scan::StartsWithDigit(text)) return std::nullopt;
  std::int64_t digits = 0;
  std::int64_t scale = 0;  // Until the point.
  for (const char c : text) {
    if (scan::IsDigit(c)) {
      digits = (digits * 10) + (c - '0');
      scale *= 10;
    } else if (c == '.' && scale == 0) {
      scale = 1;
    } else {
      return std::nullopt;
    }
  }
  return static_cast<double>(digits) / static_cast<double>(std::max<std::int64_t>(scale, 1));
}

std::optional<double> ParsePlainNumber(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> ParseLongNumber(std::string_view text, DecimalMark mark) {
  scan::Take(text, '+');
  if (mark == DecimalMark::kPoint) {
    if (const std::optional<double> value = ParsePlainNumber(text)) return value;
  }
  std::string plain = scan::Take(text, '-') ? "-" : "";
  const std::string_view first_group = scan::TakeDigits(text);
  plain += first_group;
  if (text.find_first_of(".,' ") == 0 && !text.starts_with(static_cast<char>(mark))) {
    if (first_group.empty() || first_group.size() > 3 || first_group.starts_with('0')) return std::nullopt;
    if (text.find_first_of("eE") != std::string_view::npos) return std::nullopt;
    for (const char between = text.front(); scan::Take(text, between);) {
      const std::string_view group = scan::TakeDigits(text);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
  }
  if (scan::Take(text, static_cast<char>(mark))) plain += '.';
  if (text.starts_with('.')) return std::nullopt;
  return ParsePlainNumber(plain.append(text));
}

}  // namespace

std::optional<double> ParseNumber(std::string_view text, DecimalMark mark) {
  const std::optional<double> value = mark == DecimalMark::kPoint ? ParseShortNumber(text) : std::nullopt;
  return value ? value : ParseLongNumber(text, mark);
}

NumberAndUnit SplitOffUnit(std::string_view text) {
  std::size_t size = text.size();
  while (size > 0 && scan::IsLetter(text[size - 1])) --size;
  return {.number = scan::Trimmed(text.substr(0, size)), .unit = text.substr(size)};
}

}  // namespace fakefleet

#include "scenarios/text/number.h"

#include <string>

#include "models/core/ascii.h"

namespace fakefleet {

std::optional<double> ParseNumber(std::string_view text, DecimalMark mark) {
  ascii::Take(text, '+');
  if (mark == DecimalMark::kPoint) {
    if (const std::optional<double> value = ascii::ParseDouble(text)) return value;
  }
  std::string plain = ascii::Take(text, '-') ? "-" : "";
  const std::string_view first_group = ascii::TakeDigits(text);
  plain += first_group;
  if (text.find_first_of(".,' ") == 0 && !text.starts_with(static_cast<char>(mark))) {
    if (first_group.empty() || first_group.size() > 3 || first_group.starts_with('0')) return std::nullopt;
    if (text.find_first_of("eE") != std::string_view::npos) return std::nullopt;
    for (const char between = text.front(); ascii::Take(text, between);) {
      const std::string_view group = ascii::TakeDigits(text);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
  }
  if (ascii::Take(text, static_cast<char>(mark))) plain += '.';
  if (text.starts_with('.')) return std::nullopt;
  return ascii::ParseDouble(plain.append(text));
}

NumberAndUnit SplitOffUnit(std::string_view text) {
  std::size_t size = text.size();
  while (size > 0 && ascii::IsLetter(text[size - 1])) --size;
  return {.number = ascii::Trimmed(text.substr(0, size)), .unit = text.substr(size)};
}

}  // namespace fakefleet

#include "scenarios/text/timestamp.h"

#include <algorithm>
#include <charconv>
#include <chrono>

namespace fakefleet {
namespace {

// In `pattern`, 0 stands for any digit.
bool Matches(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern,
                            [](char c, char wanted) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; });
}

int NumberAt(std::string_view text, std::size_t start, std::size_t size = 2) {
  const std::string_view digits = text.substr(start, size);
  int number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

std::optional<std::chrono::minutes> ParseZone(std::string_view text) {
  if (text == "Z") return std::chrono::minutes{0};
  if (!Matches(text, "+00:00") && !Matches(text, "-00:00")) return std::nullopt;
  if (NumberAt(text, 1) > 23 || NumberAt(text, 4) > 59) return std::nullopt;
  const std::chrono::minutes offset{(NumberAt(text, 1) * 60) + NumberAt(text, 4)};
  return text.starts_with('-') ? -offset : offset;
}

}  // namespace

std::optional<std::int64_t> ParseTimestamp(std::string_view text) {
  namespace chrono = std::chrono;
  constexpr std::string_view kPattern = "0000-00-00T00:00:00";
  if (!Matches(text.substr(0, kPattern.size()), kPattern)) return std::nullopt;
  std::string_view rest = text.substr(kPattern.size());
  if (Matches(rest.substr(0, 2), ".0"))
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789", 1), rest.size()));

  const auto zone = ParseZone(rest);
  const chrono::year_month_day date = chrono::year{NumberAt(text, 0, 4)} / NumberAt(text, 5) / NumberAt(text, 8);
  const chrono::hours hour{NumberAt(text, 11)};
  const chrono::minutes minute{NumberAt(text, 14)};
  const chrono::seconds second{NumberAt(text, 17)};
  if (!zone || !date.ok() || hour.count() > 23 || minute.count() > 59 || second.count() > 59) return std::nullopt;
  return (chrono::sys_days{date} + hour + minute + second - *zone).time_since_epoch().count();
}

}  // namespace fakefleet

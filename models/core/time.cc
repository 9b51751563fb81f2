#include "models/core/time.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>

namespace fakefleet {

Duration FromSeconds(double seconds) {
  if (!(seconds > 0)) return {};
  return seconds >= Seconds(kLongestTime) ? kLongestTime : Duration{std::llround(seconds * 1e6)};
}

std::string FormatDuration(Duration span) {
  if (span == kForever) return "for ever";
  const double seconds = Seconds(span);
  if (seconds == 0) return "0s";
  if (seconds < 0.9995) return fmt::format("{:.3g}ms", seconds * 1e3);
  if (seconds < 59.95) return fmt::format("{:.3g}s", seconds);

  struct Unit {
    std::int64_t seconds;
    char letter;
  };
  constexpr std::array<Unit, 4> kUnits{{{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}};
  const std::int64_t whole = std::llround(seconds);
  std::size_t unit = 0;
  while (whole < kUnits[unit].seconds) ++unit;
  std::string text = fmt::format("{}{}", whole / kUnits[unit].seconds, kUnits[unit].letter);
  if (const std::int64_t rest = whole % kUnits[unit].seconds / kUnits[unit + 1].seconds; rest > 0) {
    text += fmt::format("{}{}", rest, kUnits[unit + 1].letter);
  }
  return text;
}

}  // namespace fakefleet

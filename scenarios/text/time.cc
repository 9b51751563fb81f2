#include "scenarios/text/time.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace fakefleet {
namespace {

struct Unit {
  std::string_view name;
  double ticks;
};

constexpr double kTicksPerSecond = 1e6;
constexpr auto kUnits = std::to_array<Unit>({
    {.name = "w", .ticks = 604800 * kTicksPerSecond},
    {.name = "d", .ticks = 86400 * kTicksPerSecond},
    {.name = "h", .ticks = 3600 * kTicksPerSecond},
    {.name = "m", .ticks = 60 * kTicksPerSecond},
    {.name = "s", .ticks = kTicksPerSecond},
    {.name = "ms", .ticks = kTicksPerSecond / 1e3},
    {.name = "us", .ticks = kTicksPerSecond / 1e6},
    {.name = "ns", .ticks = kTicksPerSecond / 1e9},
});
constexpr std::string_view kNumberStart = "0123456789.";

bool StartsWithNumber(std::string_view text) { return text.find_first_of(kNumberStart) == 0; }

std::optional<double> TakeNumber(std::string_view& text) {
  if (!StartsWithNumber(text)) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{}) return std::nullopt;
  text = {end, text.end()};
  return number;
}

std::optional<double> TakeUnit(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_of(kNumberStart));
  text.remove_prefix(name.size());
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  return unit == kUnits.end() ? std::nullopt : std::optional(unit->ticks);
}

}  // namespace

std::optional<Duration> ParseTime(std::string_view text) {
  std::optional<Duration> sum;
  while (!text.empty()) {
    const std::optional<double> number = TakeNumber(text);
    if (!number) return std::nullopt;
    const std::optional<double> unit = text.empty() && !sum ? kTicksPerSecond : TakeUnit(text);
    if (!unit || *number * *unit > static_cast<double>(kLongestTime.count())) return std::nullopt;
    sum = sum.value_or(Duration{}) + Duration{std::llround(*number * *unit)};
    if (*sum > kLongestTime) return std::nullopt;
  }
  return sum;
}

std::optional<double> ParseRate(std::string_view text) {
  const std::optional<double> count = TakeNumber(text);
  if (!count || !text.starts_with('/')) return std::nullopt;
  text.remove_prefix(1);
  const std::optional<Duration> period = StartsWithNumber(text) ? ParseTime(text) : ParseTime("1" + std::string(text));
  if (text.empty() || !period || *period == Duration{}) return std::nullopt;
  const double rate = *count / Seconds(*period);
  return std::isnormal(rate) ? std::optional(rate) : std::nullopt;
}

}  // namespace fakefleet

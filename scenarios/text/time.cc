#include "scenarios/text/time.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

constexpr double kTicksPerSecond = 1e6;
constexpr std::string_view kNumberStart = "0123456789.";

bool StartsWithNumber(std::string_view text) { return text.find_first_of(kNumberStart) == 0; }

std::optional<double> TakeNumber(std::string_view& text) {
  return StartsWithNumber(text) ? ascii::TakeNumber<double>(text) : std::nullopt;
}

// In ticks.
std::optional<double> TakeUnit(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_of(kNumberStart));
  text.remove_prefix(name.size());
  const bool is_short =
      std::ranges::count(std::array<std::string_view, 8>{"w", "d", "h", "m", "s", "ms", "us", "ns"}, name) > 0;
  return is_short ? std::optional(*SecondsInUnit(name) * kTicksPerSecond) : std::nullopt;
}

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;
constexpr double kWeek = 7 * kDay;

// Only with a point: whether the comma of 1,500 parts decimals takes a whole table to tell.
std::optional<double> TakeDecimal(std::string_view& text) {
  const std::string_view digits = ascii::TakeDigits(text);
  if (digits.empty()) return std::nullopt;
  return ascii::ValueOf(digits) + (text.starts_with('.') ? ascii::TakeFraction(text) : 0);
}

std::optional<double> ClockSeconds(std::string_view text, ShortClock short_clock) {
  double seconds = 0;
  int parts = 0;
  do {
    const std::string_view digits = ascii::TakeDigits(text);
    if (digits.empty() || (parts > 0 && ascii::ValueOf(digits) >= 60)) return std::nullopt;
    seconds = (seconds * 60) + ascii::ValueOf(digits);
    ++parts;
  } while (ascii::Take(text, ':'));
  const bool has_fraction = !text.empty();  // Which only seconds have.
  seconds += ascii::TakeFraction(text);
  if (!text.empty() || parts < 2 || parts > 3) return std::nullopt;
  if (parts == 3 || has_fraction || short_clock == ShortClock::kMinutesAndSeconds) return seconds;
  return short_clock == ShortClock::kHoursAndMinutes ? std::optional(seconds * kMinute) : std::nullopt;
}

// ISO 8601, after its P.
std::optional<double> PeriodSeconds(std::string_view text) {
  std::optional<double> seconds;
  bool is_in_time = false;
  while (!text.empty()) {
    is_in_time = is_in_time || ascii::Take(text, 'T');
    const std::optional<double> number = TakeDecimal(text);
    if (!number || text.find_first_of(is_in_time ? "HMS" : "WD") != 0) return std::nullopt;
    seconds = seconds.value_or(0) + (*number * *SecondsInUnit(ascii::Lowercase(text.substr(0, 1))));
    text.remove_prefix(1);
  }
  return seconds;
}

// Numbers with units, and then perhaps a clock.
std::optional<double> SumOfParts(std::string_view text, ShortClock short_clock) {
  std::optional<double> sum;
  while (!text.empty()) {
    std::string_view rest = text;
    const std::string_view digits = ascii::TakeDigits(rest);
    const bool are_days = rest.find_first_of("-+.") == 0 && rest.find(':') < rest.find(' ');
    if (!digits.empty() && (are_days || rest.starts_with(':'))) {
      if (rest.starts_with('.') && std::ranges::count(rest, ':') != 2) return std::nullopt;
      const std::optional<double> clock =
          ClockSeconds(are_days ? rest.substr(1) : text, are_days || sum ? ShortClock::kHoursAndMinutes : short_clock);
      if (!clock) return std::nullopt;
      return sum.value_or(0) + (are_days ? ascii::ValueOf(digits) * kDay : 0) + *clock;
    }
    const std::optional<double> number = TakeDecimal(text);
    ascii::TakeSpaces(text);
    const std::optional<double> unit = SecondsInUnit(ascii::TakeLetters(text));
    if (!number || !unit) return std::nullopt;
    sum = sum.value_or(0) + (*number * *unit);
    ascii::Take(text, ',');
    ascii::TakeSpaces(text);
  }
  return sum;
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

std::optional<double> SecondsInUnit(std::string_view word) {
  using ascii::IsOneOf;
  if (IsOneOf(word, {"s", "sec", "secs", "second", "seconds"})) return 1;
  if (word == "m" || IsOneOf(word, {"min", "mins", "minute", "minutes"})) return kMinute;
  if (IsOneOf(word, {"h", "hr", "hrs", "hour", "hours"})) return kHour;
  if (IsOneOf(word, {"d", "day", "days"})) return kDay;
  if (IsOneOf(word, {"w", "week", "weeks"})) return kWeek;
  if (IsOneOf(word, {"ms", "msec", "millis", "millisecond", "milliseconds"})) return 1e-3;
  if (IsOneOf(word, {"us", "\u00b5s", "usec", "microsecond", "microseconds"})) return 1e-6;
  if (IsOneOf(word, {"ns", "nanosecond", "nanoseconds"})) return 1e-9;
  return std::nullopt;
}

std::optional<Duration> ParseLength(std::string_view text, ShortClock short_clock) {
  const std::optional<double> seconds = ascii::Take(text, 'P') ? PeriodSeconds(text) : SumOfParts(text, short_clock);
  return seconds && *seconds <= Seconds(kLongestTime) ? std::optional(FromSeconds(*seconds)) : std::nullopt;
}

}  // namespace fakefleet

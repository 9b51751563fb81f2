#include <algorithm>
#include <chrono>

#include "models/core/ascii.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

namespace chrono = std::chrono;

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto kWeekdays =
    std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

// A day, a month or a year.
struct DatePart {
  int value = 0;
  std::size_t digits = 0;  // 0: the name of a month.
};

// Takes a name, or three or more of its letters. Returns its position from 1, or else 0.
template <std::size_t Size>
int TakeName(std::string_view& text, const std::array<std::string_view, Size>& names) {
  std::string_view rest = text;
  const std::string_view word = ascii::TakeLetters(rest);
  for (std::size_t i = 0; i < Size && word.size() >= 3; ++i) {
    if (!ascii::IsOneOf(word, {names[i].substr(0, word.size())})) continue;
    text = rest;
    return static_cast<int>(i) + 1;
  }
  return 0;
}

inline std::optional<DatePart> TakeDigits(std::string_view& text, std::size_t least, std::size_t most) {
  DatePart part;
  for (; part.digits < text.size() && ascii::IsDigit(text[part.digits]); ++part.digits) {
    if (part.digits == most) return std::nullopt;
    part.value = (part.value * 10) + (text[part.digits] - '0');
  }
  text.remove_prefix(part.digits);
  return part.digits >= least ? std::optional(part) : std::nullopt;
}

std::optional<DatePart> TakePart(std::string_view& text) {
  if (ascii::StartsWithDigit(text)) return TakeDigits(text, 1, 4);
  const int month = TakeName(text, kMonths);
  return month > 0 ? std::optional(DatePart{.value = month}) : std::nullopt;
}

// What lies between two parts. Returns its first character, or 0.
inline char TakeGap(std::string_view& text) {
  const char first = text.empty() ? '\0' : text.front();
  if (first != '-' && first != '/' && first != '.' && first != ',' && first != ' ') return 0;
  text.remove_prefix(1);
  ascii::TakeSpaces(text);
  return first;
}

// Takes the next word if it is one of these.
bool TakeWord(std::string_view& text, std::initializer_list<std::string_view> words) {
  std::string_view rest = text;
  ascii::TakeSpaces(rest);
  if (!ascii::IsOneOf(ascii::TakeLetters(rest), words)) return false;
  text = rest;
  return true;
}

// How far it is ahead of UTC.
std::optional<chrono::minutes> TakeZone(std::string_view& text) {
  TakeWord(text, {"z", "utc", "gmt"});
  ascii::TakeSpaces(text);
  const bool is_behind = ascii::Take(text, '-');
  if (!is_behind && !ascii::Take(text, '+')) return chrono::minutes{0};
  const std::optional<DatePart> first = TakeDigits(text, 1, 4);
  if (!first) return std::nullopt;
  const int hours = first->digits > 2 ? first->value / 100 : first->value;
  int minutes = first->digits > 2 ? first->value % 100 : 0;
  if (first->digits <= 2 && ascii::Take(text, ':')) minutes = TakeDigits(text, 2, 2).value_or(DatePart{60}).value;
  if (hours > 23 || minutes > 59) return std::nullopt;
  ascii::TakeSpaces(text);
  ascii::TakeLetters(text);  // Go names the zone as well.
  return chrono::minutes{((hours * 60) + minutes) * (is_behind ? -1 : 1)};
}

// From midnight in UTC, so it may be negative.
std::optional<Duration> TakeTimeOfDay(std::string_view& text) {
  std::optional<DatePart> hour = TakeDigits(text, 1, 2);
  const std::optional<DatePart> minute = ascii::Take(text, ':') ? TakeDigits(text, 2, 2) : std::nullopt;
  const bool has_seconds = ascii::Take(text, ':');
  const std::optional<DatePart> second = has_seconds ? TakeDigits(text, 2, 2) : DatePart{};
  if (!hour || !minute || !second || hour->value > 23 || minute->value > 59 || second->value > 59) return std::nullopt;
  Duration time = chrono::minutes{minute->value} + chrono::seconds{second->value};
  if (text.empty()) return time + chrono::hours{hour->value};
  if (has_seconds) time += FromSeconds(ascii::TakeFraction(text));
  if (const bool is_afternoon = TakeWord(text, {"pm"}); is_afternoon || TakeWord(text, {"am"})) {
    if (hour->value > 12) return std::nullopt;
    hour->value = (hour->value % 12) + (is_afternoon ? 12 : 0);
  }
  const std::optional<chrono::minutes> zone = TakeZone(text);
  return zone ? std::optional(time + chrono::hours{hour->value} - *zone) : std::nullopt;
}

std::optional<Duration> Instant(DatePart year, DatePart month, DatePart day, Duration time) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 || day.digits > 2) {
    return std::nullopt;
  }
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // As strptime does.
  const chrono::year_month_day date = chrono::year{year.value} / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  const Duration instant = chrono::sys_days{date}.time_since_epoch() + time;
  return instant >= Duration{} && instant <= kLongestTime ? std::optional(instant) : std::nullopt;
}

DateReadings Readings(DatePart first, DatePart second, DatePart third, Duration time) {
  const auto in_all = [](std::optional<Duration> instant) { return DateReadings{instant, instant, instant}; };
  if (first.digits == 4) return in_all(Instant(first, second, third, time));
  if (first.digits == 0) return in_all(Instant(third, first, second, time));
  const std::optional<Duration> day_first = Instant(third, second, first, time);
  if (second.digits == 0 && third.digits == 4) return in_all(day_first);
  return {day_first, second.digits == 0 ? day_first : Instant(third, first, second, time),
          Instant(first, second, third, time)};
}

// In `pattern`, 0 stands for any digit.
bool Matches(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern,
                            [](char c, char wanted) { return wanted == '0' ? ascii::IsDigit(c) : c == wanted; });
}

}  // namespace

DateReadings ParseDate(std::string_view text) {
  if (!ascii::StartsWithDigit(text) && TakeName(text, kWeekdays) > 0) TakeGap(text);
  const std::optional<DatePart> first = TakePart(text);
  const char first_gap = TakeGap(text);
  const std::optional<DatePart> second = TakePart(text);
  const char second_gap = TakeGap(text);
  if (!first || !second || first_gap == 0 || second_gap == 0) return {};
  const bool has_name = first->digits == 0 || second->digits == 0;
  if (!has_name && (first_gap != second_gap || first_gap == ',' || first_gap == ' ')) return {};

  const bool is_year_last = has_name && text.find(':') <= 2;  // Fri Mar  1 13:05:00 UTC 2024
  std::optional<Duration> time = is_year_last ? TakeTimeOfDay(text) : Duration{};
  const std::optional<DatePart> third = TakePart(text);
  if (!is_year_last && !text.empty()) {
    if (!ascii::Take(text, 'T') && TakeGap(text) == 0) return {};
    time = TakeTimeOfDay(text);
  }
  return third && time && text.empty() ? Readings(*first, *second, *third, *time) : DateReadings{};
}

std::optional<std::int64_t> ParseTimestamp(std::string_view text) {
  if (!Matches(text.substr(0, 19), "0000-00-00T00:00:00")) return std::nullopt;
  const auto number = [text](std::size_t start, std::size_t size) {
    return static_cast<int>(ascii::ValueOf(text.substr(start, size)));
  };
  const chrono::year_month_day date = chrono::year{number(0, 4)} / number(5, 2) / number(8, 2);
  std::string_view clock = text.substr(11, 8), rest = text.substr(19);
  if (rest.starts_with('.')) ascii::TakeFraction(rest);
  if (rest != "Z" && !Matches(rest, "+00:00") && !Matches(rest, "-00:00")) return std::nullopt;
  const std::optional<Duration> time = TakeTimeOfDay(clock);
  const std::optional<chrono::minutes> zone = TakeZone(rest);
  if (!date.ok() || !time || !zone) return std::nullopt;
  return (chrono::sys_days{date}.time_since_epoch() + *time - *zone) / chrono::seconds{1};
}

}  // namespace fakefleet

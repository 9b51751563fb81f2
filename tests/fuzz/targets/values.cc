#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "models/core/check.h"
#include "models/kube/resources.h"
#include "scenarios/text/number.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/time.h"
#include "scenarios/traces/slurm.h"
#include "tests/fuzz/targets/lines.h"
#include "tests/fuzz/targets/targets.h"

namespace fakefleet::fuzz {
namespace {

bool TakesEachLine(std::string_view input, bool (*read)(std::string_view)) {
  bool takes_all = true;
  for (const std::string_view line : Lines(input)) {
    // In memory of its own size, where a sanitizer sees a read past its end.
    const std::vector<char> copy(line.begin(), line.end());
    takes_all &= read({copy.data(), copy.size()});
  }
  return takes_all;
}

bool ReadQuantity(std::string_view text) {
  const std::optional<ParsedQuantity> quantity = ParseQuantity(text);
  if (!quantity) return false;
  const auto [units, thousandths, negative] = *quantity;
  Check(units >= 0 && thousandths >= units, "a size has no sign");
  Check(!negative || units > 0, "zero has no sign");
  if (thousandths < std::numeric_limits<std::int64_t>::max()) {
    Check(units == (thousandths / 1000) + (thousandths % 1000 == 0 ? 0 : 1), "both scales round one size up");
  }
  Check(ParseQuantity(FormatQuantity(kMemory, Amount{units})).value().units == units, "memory reads back");
  Check(ParseQuantity(FormatQuantity(kCpu, Amount{thousandths})).value().thousandths == thousandths, "cpu reads back");
  return true;
}

bool IsInRange(Duration time) { return time >= Duration{} && time <= kLongestTime; }

bool ReadTime(std::string_view text) {
  const std::optional<Duration> time = ParseTime(text);
  if (!time) return false;
  Check(IsInRange(*time), "a time is within the limit");
  const auto [seconds, ticks] = std::lldiv(time->count(), 1'000'000);
  Check(ParseTime(fmt::format("{}s{}us", seconds, ticks)) == time, "a time reads back");
  // Two units leave out less than an hour in a day.
  const Duration shown = ParseTime(FormatDuration(*time)).value();
  Check(std::chrono::abs(shown - *time) <= *time / 24, "a time as people are shown it reads back nearly");
  return true;
}

bool ReadRate(std::string_view text) {
  const std::optional<double> rate = ParseRate(text);
  Check(!rate || (*rate > 0 && std::isfinite(1 / *rate)), "a rate has a mean gap");
  return rate.has_value();
}

bool ReadTimestamp(std::string_view text) {
  const std::optional<std::int64_t> unix_s = ParseTimestamp(text);
  if (!unix_s) return false;
  const std::string_view zone = text.ends_with('Z') ? "+00:00" : text.substr(text.size() - 6);
  const auto number = [zone](std::size_t start) { return std::stoi(std::string(zone.substr(start, 2))); };
  const int offset_s = ((number(1) * 60) + number(4)) * (zone.starts_with('-') ? -60 : 60);
  const std::tm local = fmt::gmtime(static_cast<std::time_t>(*unix_s + offset_s));
  Check(text.starts_with(fmt::format("{:04}-{:%m-%dT%H:%M:%S}", local.tm_year + 1900, local)),
        "the C library makes the same date of it");
  return true;
}

bool ReadDate(std::string_view text) {
  bool is_date = false;
  const std::optional<std::int64_t> unix_s = ParseTimestamp(text);
  for (const std::optional<Duration> reading : ParseDate(text)) {
    if (!reading) continue;
    is_date = true;
    Check(IsInRange(*reading), "a date is within the limit");
    const std::int64_t seconds = std::chrono::floor<std::chrono::seconds>(*reading).count();
    Check(!unix_s || seconds == *unix_s || *reading == std::chrono::seconds{*unix_s + 1},  // A fraction may round up.
          "a timestamp means the same in a table");
  }
  return is_date;
}

bool ReadLength(std::string_view text) {
  const std::optional<Duration> in_minutes = ParseLength(text, ShortClock::kMinutesAndSeconds);
  const std::optional<Duration> plain = ParseLength(text, ShortClock::kRefused);
  Check(!in_minutes || IsInRange(*in_minutes), "a length is within the limit");
  Check(!plain || (plain == in_minutes && plain == ParseLength(text, ShortClock::kHoursAndMinutes)),
        "only a short clock has two meanings");
  if (const std::optional<Duration> strict = ParseTime(text); strict && plain) {
    Check(std::chrono::abs(*strict - *plain) < std::chrono::milliseconds{1}, "a time means the same in a table");
  }
  return in_minutes.has_value();
}

bool ReadNumber(std::string_view text) {
  std::string swapped(text);
  for (char& c : swapped) {
    if (c == '.' || c == ',') c = c == '.' ? ',' : '.';
  }
  const std::optional<double> number = ParseNumber(text, DecimalMark::kPoint);
  Check(number == ParseNumber(swapped, DecimalMark::kComma), "the two decimal marks follow the same rules");
  Check(!number || ParseNumber(fmt::to_string(*number), DecimalMark::kPoint) == number, "a number reads back");
  return number.has_value();
}

bool ReadSlurmValue(std::string_view text) {
  const std::optional<Duration> time = ParseLength(text, ShortClock::kMinutesAndSeconds);
  const std::optional<std::int64_t> bytes = ParseSlurmMemory(text);
  const std::optional<SlurmResources> held = ParseSlurmResources(text);
  const auto is_amount = [](std::optional<std::int64_t> amount) {
    return !amount || (*amount >= 0 && *amount <= kLargestAmount.value);
  };
  Check(!time || IsInRange(*time), "a time is within the limit");
  Check(is_amount(bytes), "memory is within the limit");
  Check(!held || std::ranges::all_of(std::array{held->cpus, held->memory_bytes, held->nodes, std::optional(held->gpus)},
                                     is_amount),
        "resources are within the limit");
  return time || bytes || held;
}

}  // namespace

bool Quantities(std::string_view input) { return TakesEachLine(input, ReadQuantity); }

bool Times(std::string_view input) {
  return TakesEachLine(input, [](std::string_view text) {
    const int readings = int{ReadTime(text)} + int{ReadRate(text)} + int{ReadTimestamp(text)};
    Check(readings <= 1, "no text has two meanings");
    return readings == 1;
  });
}

bool Cells(std::string_view input) {
  return TakesEachLine(input, [](std::string_view text) {
    return int{ReadDate(text)} + int{ReadLength(text)} + int{ReadNumber(text)} > 0;
  });
}

bool SlurmValues(std::string_view input) { return TakesEachLine(input, ReadSlurmValue); }

}  // namespace fakefleet::fuzz

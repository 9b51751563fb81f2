#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/core/time.h"

namespace fakefleet {

// The one strict form of scenarios. Seconds (`90`, `0.5`, `1e3`), or numbers with the units w, d, h, m, s, ms, us and
// ns (`1h30m`, `1.5d`), to the nearest tick. Empty if the text is anything else or the time is past kLongestTime.
std::optional<Duration> ParseTime(std::string_view text);

// A positive number in a time (`30/h`, `5/10m`), as a number a second.
std::optional<double> ParseRate(std::string_view text);

// The seconds in `min`, `Hours` or `ms`. Months and years have no fixed length, so `M` is not known.
std::optional<double> SecondsInUnit(std::string_view word);

// What `01:30` is.
enum class ShortClock : std::uint8_t { kRefused, kMinutesAndSeconds, kHoursAndMinutes };

// A length of time as other programs write it: `36:00:00`, `1-12:00:00`, `1.12:00:00`, `1 day, 12:00:00`, `1 h 30 min`
// or `PT36H`, up to kLongestTime. A bare number is none of them.
std::optional<Duration> ParseLength(std::string_view text, ShortClock short_clock);

// The orders in which a date may have its day, month and year.
inline constexpr std::array<std::string_view, 3> kDateOrders = {"dmy", "mdy", "ymd"};

// The time since 1970 that a text stands for in each of kDateOrders, if any. One that shows its own order, as
// 2024-03-01 and 1 Mar 2024 do, stands for the same in all.
using DateReadings = std::array<std::optional<Duration>, kDateOrders.size()>;

// A date from 1970 on, in digits or with an English month, and perhaps a time and a zone. Without a zone it is in UTC.
DateReadings ParseDate(std::string_view text);

// An RFC 3339 time, such as 2025-03-01T12:00:00Z, in Unix seconds. Parts of a second are dropped.
std::optional<std::int64_t> ParseTimestamp(std::string_view text);

}  // namespace fakefleet

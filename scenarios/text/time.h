#pragma once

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

}  // namespace fakefleet

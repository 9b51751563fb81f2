#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "models/core/time.h"

// Lengths of time as other programs write them. Scenarios have the one strict form of time.h.
namespace fakefleet {

// The seconds in `min`, `Hours` or `ms`. Months and years have no fixed length, so `M` is not known.
std::optional<double> SecondsInUnit(std::string_view word);

// What `01:30` is.
enum class ShortClock : std::uint8_t { kRefused, kMinutesAndSeconds, kHoursAndMinutes };

// `36:00:00`, `1-12:00:00`, `1.12:00:00`, `1 day, 12:00:00`, `1 h 30 min` or `PT36H`, up to kLongestTime. A bare number
// is none of them.
std::optional<Duration> ParseLength(std::string_view text, ShortClock short_clock);

}  // namespace fakefleet

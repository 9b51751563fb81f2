#pragma once

#include <optional>
#include <string_view>

#include "models/core/time.h"

namespace fakefleet {

// Seconds (`90`, `0.5`, `1e3`), or numbers with the units w, d, h, m, s, ms, us and ns (`1h30m`, `1.5d`), to the
// nearest tick. Empty if the text is anything else or the time is past kLongestTime.
std::optional<Duration> ParseTime(std::string_view text);

// A positive number in a time (`30/h`, `5/10m`), as a number a second.
std::optional<double> ParseRate(std::string_view text);

}  // namespace fakefleet

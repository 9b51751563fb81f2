#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/core/time.h"

namespace fakefleet {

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

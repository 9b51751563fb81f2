#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fakefleet {

// An RFC 3339 time, such as 2025-03-01T12:00:00Z, in Unix seconds. Parts of a second are dropped.
std::optional<std::int64_t> ParseTimestamp(std::string_view text);

}  // namespace fakefleet

#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fakefleet {

// Absent unless the text is all digits, and fits.
inline std::optional<std::uint32_t> ParseWholeNumber(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace fakefleet

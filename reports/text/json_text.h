#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace fakefleet {

// On one line and in ASCII, so that it is harmless on a terminal. Bytes that are not UTF-8 become U+FFFD.
inline std::string JsonText(const nlohmann::json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

template <typename T>
nlohmann::json OrNull(const std::optional<T>& value) {
  return value ? nlohmann::json(*value) : nlohmann::json();
}

}  // namespace fakefleet

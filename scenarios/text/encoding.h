#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fakefleet {

bool IsAscii(std::string_view text);

// Text that is not UTF-8, taken as Windows-1252 and turned into UTF-8. Nothing for text that is UTF-8 already.
std::optional<std::string> RecodeIfNotUtf8(std::string_view text);

}  // namespace fakefleet

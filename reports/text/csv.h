#pragma once

#include <string>
#include <string_view>

namespace fakefleet {

// The text, made harmless and quoted if need be. What a spreadsheet would run as a formula gets an apostrophe.
std::string CsvCell(std::string_view text);

}  // namespace fakefleet

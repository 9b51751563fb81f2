#pragma once

#include <optional>
#include <string_view>

namespace fakefleet {

enum class DecimalMark : char { kPoint = '.', kComma = ',' };

// A finite number as a spreadsheet with this mark shows it: `-1.5`, `1E+03`, `1,234.5`. Thousands may be parted by the
// other mark, a space or an apostrophe.
std::optional<double> ParseNumber(std::string_view text, DecimalMark mark);

struct NumberAndUnit {
  std::string_view number, unit;
};

// Parts `64 GB` or `1,5h` before its last letters. Neither part is checked.
NumberAndUnit SplitOffUnit(std::string_view text);

}  // namespace fakefleet

#pragma once

#include <optional>
#include <string>
#include <string_view>

// The names of columns, and the units that they state.
namespace fakefleet {

// What is left to compare of a name without its case, spaces, dashes, underscores and a leading #.
std::string HeadingKey(std::string_view name);

struct HeadingParts {
  std::string_view name, unit;
  bool is_bracketed = false;
};

// Parts `Duration (min)`, `Memory [GB]`, `duration_s` or `Duration in hours`. Whatever is in brackets is a unit, but a
// last word only if it is one of time or memory.
HeadingParts SplitHeading(std::string_view heading);

// The suffix of a Kubernetes quantity for `GB`, `MiB` or `bytes`.
std::optional<std::string_view> MemorySuffix(std::string_view unit);

// Whether it says only that things are counted, as `count` or `#` do.
bool IsPlainCount(std::string_view unit);

}  // namespace fakefleet

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "scenarios/tables/records.h"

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

struct HeaderPlace {
  int line = 0;  // 0: there is no text.
  TableDialect dialect;
  bool is_recognised = false;  // It names two or more of the known columns, or is a log's.
  int stray_row = 0;           // The first line above it that looks like a row and not like a title, or 0.
};

// Finds the header among the first 100 lines of text: the first that names known columns, or else the first that is no
// comment. A log has none, and its first record stands in. Does not move `lines`. Throws MalformedText.
HeaderPlace FindHeader(TableLines& lines, std::span<const std::string_view> known_columns);

}  // namespace fakefleet

#include "scenarios/tables/headings.h"

#include "scenarios/text/length.h"
#include "scenarios/text/scan.h"

namespace fakefleet {

std::string HeadingKey(std::string_view name) {
  if (name.size() > 1) scan::Take(name, '#');
  std::string key;
  for (const char c : name) {
    if (!scan::IsSpace(c) && c != '\n' && c != '_' && c != '-') key += scan::Lower(c);
  }
  return key;
}

HeadingParts SplitHeading(std::string_view heading) {
  const std::size_t opening = heading.find_first_of("([");
  if (opening != std::string_view::npos && (heading.ends_with(')') || heading.ends_with(']'))) {
    return {.name = heading.substr(0, opening),
            .unit = scan::Trimmed(heading.substr(opening + 1, heading.size() - opening - 2)),
            .is_bracketed = true};
  }
  const std::size_t gap = heading.find_last_of(" _-");
  if (gap == std::string_view::npos) return {.name = heading};
  HeadingParts parts{.name = heading.substr(0, gap), .unit = heading.substr(gap + 1)};
  if (!SecondsInUnit(parts.unit) && !MemorySuffix(parts.unit)) return {.name = heading};
  if (const std::string name = scan::Lowered(parts.name); name.ends_with(" in") || name.ends_with("_in")) {
    parts.name.remove_suffix(3);
  }
  return parts;
}

std::optional<std::string_view> MemorySuffix(std::string_view unit) {
  if (scan::IsOneOf(unit, {"b", "byte", "bytes"})) return "";
  for (const std::string_view suffix : {"k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"}) {
    const std::string lowered = scan::Lowered(suffix);
    if (scan::IsOneOf(unit, {lowered, lowered + 'b'})) return suffix;
  }
  return std::nullopt;
}

bool IsPlainCount(std::string_view unit) {
  return scan::IsOneOf(unit,
                       {"", "-", "#", "n", "count", "number", "total", "cards", "gpus", "nodes", "pods", "samples"});
}

}  // namespace fakefleet

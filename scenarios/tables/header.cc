#include "scenarios/tables/header.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "models/core/ascii.h"
#include "scenarios/document/document.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

constexpr std::size_t kOpeningBytes = std::size_t{64} << 10U;
constexpr std::size_t kMostLinesTried = 100;

// What the row at the start of a text holds, in one dialect.
struct RowCounts {
  std::ptrdiff_t cells = 0, known = 0, numbers = 0;
  bool is_decoration = false;
};

RowCounts CountCells(std::string_view text, const TableDialect& dialect, const std::set<std::string>& known_keys) {
  ByteSource source(text);
  TableLines lines(source);
  CellSplitter row;
  try {
    row.Next(lines, dialect);
  } catch (const MalformedText&) {
    return {};  // A title may hold a lone quote. In the header it is met again, and reported.
  }
  const auto is_known = [&known_keys](std::string_view cell) {
    return known_keys.contains(HeadingKey(cell)) || known_keys.contains(HeadingKey(SplitHeading(cell).name));
  };
  return {.cells = std::ssize(row.cells()),
          .known = std::ranges::count_if(row.cells(), is_known),
          .numbers = std::ranges::count_if(row.cells(), ascii::StartsWithDigit),
          .is_decoration = IsDecoration(row.cells())};
}

// Excel's line sep=;
std::optional<char> StatedSeparator(std::string_view line) {
  ascii::Take(line, '"');
  return line.size() > 4 && ascii::IsOneOf(line.substr(0, 4), {"sep="}) ? std::optional(line[4]) : std::nullopt;
}

// The runs of dashes under a header of fixed widths, as sacct prints it.
std::vector<std::size_t> ColumnEnds(std::string_view line) {
  std::vector<std::size_t> ends;
  if (line.find_first_not_of("- ") != std::string_view::npos) return ends;
  for (std::size_t start = line.find('-'); start != std::string_view::npos; start = line.find('-', ends.back())) {
    ends.push_back(std::min(line.find(' ', start), line.size()));
  }
  return ends;
}

// The dialect in which the first line names the most known columns, and then has the most cells.
std::pair<TableDialect, RowCounts> BestDialect(std::string_view text, std::optional<char> stated_separator,
                                               const std::set<std::string>& known_keys) {
  std::vector<TableDialect> dialects = {{','}, {'\t'}, {'|'}, {';'}};
  std::string_view below = text;
  ascii::TakeUntil(below, '\n');
  if (auto ends = ColumnEnds(ascii::TakeUntil(below, '\n')); ends.size() > 1) {
    dialects.push_back({.separator = ' ', .column_ends = std::move(ends)});
  }
  // sacct --delimiter takes any character.
  std::string_view after_word = text;
  if (const std::string_view word = ascii::TakeLetters(after_word);
      !word.empty() && after_word.find_first_of("!$%&*:@^~\x1f") == 0 &&
      CountCells(text, {after_word.front()}, known_keys).known >= 3) {
    dialects.push_back({after_word.front()});
  }
  if (stated_separator) dialects = {{*stated_separator}};
  std::pair<TableDialect, RowCounts> best{dialects.front(), {}};
  for (const TableDialect& dialect : dialects) {
    const RowCounts row = CountCells(text, dialect, known_keys);
    if (std::tie(row.known, row.cells) > std::tie(best.second.known, best.second.cells)) best = {dialect, row};
  }
  return best;
}

enum class HeaderRank : std::uint8_t { kNone, kComment, kText, kOneKnownName, kKnownNames, kHeader };

HeaderRank RankAsHeader(const RowCounts& row, bool is_comment) {
  if (row.known >= 2) return is_comment || row.numbers > 0 ? HeaderRank::kKnownNames : HeaderRank::kHeader;
  if (row.known == 1) return HeaderRank::kOneKnownName;
  if (row.is_decoration) return HeaderRank::kNone;
  return is_comment ? HeaderRank::kComment : HeaderRank::kText;
}

// Sorting or joining files can leave rows above the header, which must not be dropped as titles are.
int FindStrayRow(std::string_view text, const HeaderPlace& header, std::ptrdiff_t width) {
  for (int number = 1; number < header.line; ++number) {
    const std::string_view line = ascii::TakeUntil(text, '\n');
    const RowCounts row = line.starts_with('#') ? RowCounts{} : CountCells(line, header.dialect, {});
    if (row.cells >= width && row.numbers >= std::clamp<std::ptrdiff_t>(width - 1, 1, 2)) return number;
  }
  return 0;
}

// The first record of a log, among so many lines that are no comments.
std::optional<HeaderPlace> FindLog(std::string_view text, std::size_t most_lines) {
  for (int number = 1; !text.empty() && most_lines > 0; ++number) {
    const std::string_view line = ascii::TakeUntil(text, '\n');
    if (IsLogComment(line)) continue;
    for (const LogForm* form : {&kStandardWorkloadLog, &kPbsLog}) {
      if (std::vector<std::string_view> cells; !form->split(line, cells)) continue;
      return HeaderPlace{.line = number, .dialect = {.separator = ' ', .log = form}, .is_recognised = true};
    }
    --most_lines;
  }
  return std::nullopt;
}

}  // namespace

std::string HeadingKey(std::string_view name) {
  if (name.size() > 1) ascii::Take(name, '#');
  std::string key;
  for (const char c : name) {
    if (!ascii::IsSpace(c) && c != '\n' && c != '_' && c != '-') key += ascii::Lower(c);
  }
  return key;
}

HeadingParts SplitHeading(std::string_view heading) {
  const std::size_t opening = heading.find_first_of("([");
  if (opening != std::string_view::npos && (heading.ends_with(')') || heading.ends_with(']'))) {
    return {.name = heading.substr(0, opening),
            .unit = ascii::Trimmed(heading.substr(opening + 1, heading.size() - opening - 2)),
            .is_bracketed = true};
  }
  const std::size_t gap = heading.find_last_of(" _-");
  if (gap == std::string_view::npos) return {.name = heading};
  HeadingParts parts{.name = heading.substr(0, gap), .unit = heading.substr(gap + 1)};
  if (!SecondsInUnit(parts.unit) && !MemorySuffix(parts.unit)) return {.name = heading};
  if (const std::string name = ascii::Lowercase(parts.name); name.ends_with(" in") || name.ends_with("_in")) {
    parts.name.remove_suffix(3);
  }
  return parts;
}

std::optional<std::string_view> MemorySuffix(std::string_view unit) {
  if (ascii::IsOneOf(unit, {"b", "byte", "bytes"})) return "";
  for (const std::string_view suffix : {"k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"}) {
    const std::string lowered = ascii::Lowercase(suffix);
    if (ascii::IsOneOf(unit, {lowered, lowered + 'b'})) return suffix;
  }
  return std::nullopt;
}

bool IsPlainCount(std::string_view unit) {
  return ascii::IsOneOf(unit,
                        {"", "-", "#", "n", "count", "number", "total", "cards", "gpus", "nodes", "pods", "samples"});
}

HeaderPlace FindHeader(TableLines& lines, std::span<const std::string_view> known_columns) {
  std::set<std::string> known_keys;
  for (const std::string_view name : known_columns) known_keys.insert(HeadingKey(name));
  known_keys.erase("");
  const std::string_view opening = lines.Ahead(kOpeningBytes);
  // A log's comments may hold known names. But a table's header may start with # too, and its cells are parted by tabs.
  const std::optional<HeaderPlace> log = FindLog(opening, 1);
  if (log && !opening.starts_with('#')) return *log;
  HeaderPlace header;
  HeaderRank best = HeaderRank::kNone;
  std::ptrdiff_t width = 0;
  std::optional<char> stated_separator;
  std::string_view rest = opening;
  std::size_t tried = 0;
  for (int number = 1; !rest.empty() && tried < kMostLinesTried && best != HeaderRank::kHeader; ++number) {
    // A long line further down is not split again for each line above it.
    const std::string_view text = rest.substr(0, std::max(kOpeningBytes, rest.find('\n')));
    const std::string_view line = ascii::TakeUntil(rest, '\n');
    if (line.find_first_not_of(" \t,;|") == std::string_view::npos) continue;
    ++tried;
    if (const std::optional<char> separator = StatedSeparator(line)) {
      stated_separator = separator;
      continue;
    }
    const auto [dialect, row] = BestDialect(text, stated_separator, known_keys);
    if (const HeaderRank rank = RankAsHeader(row, line.starts_with('#')); rank > best) {
      best = rank;
      width = row.cells;
      header = {.line = number, .dialect = dialect, .is_recognised = row.known >= 2};
    }
  }
  if (log && (!header.is_recognised || header.dialect.separator != '\t')) return *log;
  if (const auto later = header.is_recognised ? std::nullopt : FindLog(opening, kMostLinesTried)) return *later;
  header.stray_row = FindStrayRow(opening, header, width);
  return header;
}

}  // namespace fakefleet

// The lines of logs that have no header.

#include <algorithm>
#include <array>

#include "models/core/ascii.h"
#include "scenarios/tables/records.h"

namespace fakefleet {
namespace {

// clang-format off
constexpr auto kStandardWorkloadColumns = std::to_array<std::string_view>({
    "job", "submit", "wait", "run", "processors", "cpu_time", "used_memory", "requested_processors", "requested_time",
    "requested_memory", "status", "user", "group", "executable", "queue", "partition", "preceding_job", "think_time"});

constexpr auto kPbsColumns = std::to_array<std::string_view>({
    "record", "id", "user", "group", "account", "project", "jobname", "queue", "Exit_status", "ctime", "etime", "start",
    "end", "resources_used.walltime", "Resource_List.walltime", "Resource_List.select", "Resource_List.nodes",
    "Resource_List.nodect", "Resource_List.ngpus", "Resource_List.gpus", "Resource_List.gpu", "Resource_List.ncpus",
    "Resource_List.procs", "Resource_List.mem",
    // The first of these that has GPUs counts.
    "exec_vnode", "exec_gpus", "Resource_List.gres"});
// clang-format on

consteval std::size_t PlaceAmong(std::span<const std::string_view> columns, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
}

constexpr bool IsOfNumber(char c) { return ascii::IsDigit(c) || c == '-' || c == '.' || c == '+' || c == 'e'; }

// Some tools add fields of their own, which are passed over.
bool SplitStandardWorkload(std::string_view line, std::vector<std::string_view>& cells) {
  while (cells.size() < kStandardWorkloadColumns.size()) {
    ascii::TakeSpaces(line);
    const std::string_view number = ascii::TakeWhile<IsOfNumber>(line);
    if (number.empty()) return false;
    const bool is_unknown = number.starts_with("-1") && number.find_first_not_of(".0", 2) == std::string_view::npos;
    cells.push_back(is_unknown ? std::string_view{} : number);
  }
  std::string_view& processors = cells[PlaceAmong(kStandardWorkloadColumns, "processors")];
  if (processors.empty()) processors = cells[PlaceAmong(kStandardWorkloadColumns, "requested_processors")];
  return true;
}

// PBS puts a value with spaces in quotes of either sort. Torque does not, and a job's name may hold a lone quote.
std::string_view TakePbsValue(std::string_view& text) {
  const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
  const std::size_t close = is_quoted ? text.find(text.front(), 1) : std::string_view::npos;
  if (close == std::string_view::npos || (close + 1 < text.size() && text[close + 1] != ' ')) {
    return ascii::TakeUntil(text, ' ');
  }
  const std::string_view value = text.substr(1, close - 1);
  text.remove_prefix(close + 1);
  return value;
}

// DATE TIME;TYPE;ID;KEY=VALUE ... The date is not read, so grep may have put a file's name before it.
bool SplitPbs(std::string_view line, std::vector<std::string_view>& cells) {
  const std::string_view written = ascii::TakeUntil(line, ';');
  const std::string_view type = ascii::TakeUntil(line, ';');
  if (std::ranges::count(written, '/') < 2 || std::ranges::count(written, ':') < 2 || type.size() != 1 ||
      !ascii::IsLetter(type.front())) {
    return false;
  }
  std::string_view id = ascii::TakeUntil(line, ';');
  id = id.substr(0, id.find('.'));
  // The record of a whole array comes after those of its jobs.
  if ((type != "E" && type != "R") || id.ends_with("[]")) return true;
  cells = {type, id};
  cells.resize(kPbsColumns.size());
  while (!line.empty()) {
    const std::string_view key = line.substr(0, line.find_first_of("= "));
    line.remove_prefix(key.size());
    const std::string_view value = ascii::Take(line, '=') ? TakePbsValue(line) : ascii::TakeUntil(line, ' ');
    const auto* const column = std::find(kPbsColumns.begin() + 2, kPbsColumns.end(), key);
    if (column != kPbsColumns.end()) cells[static_cast<std::size_t>(column - kPbsColumns.begin())] = value;
  }
  for (std::size_t time = PlaceAmong(kPbsColumns, "ctime"); time <= PlaceAmong(kPbsColumns, "Resource_List.walltime");
       ++time) {
    if (cells[time] == "0" || cells[time] == "00:00:00") cells[time] = {};
  }
  return true;
}

}  // namespace

constinit const LogForm kStandardWorkloadLog = {"a job of the Standard Workload Format, which is 18 numbers",
                                                kStandardWorkloadColumns, SplitStandardWorkload};
constinit const LogForm kPbsLog = {"a record of PBS's accounting, which is DATE TIME;TYPE;ID;TEXT", kPbsColumns,
                                   SplitPbs};

bool IsLogComment(std::string_view line) {
  ascii::TakeSpaces(line);
  return line.empty() || line.front() == ';' || line.front() == '#';
}

}  // namespace fakefleet

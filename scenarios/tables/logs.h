#pragma once

#include <span>
#include <string_view>
#include <vector>

// Logs that have no header, and are read as tables of fixed columns.
namespace fakefleet {

struct LogForm {
  std::string_view record;  // What a line of it is, for a message.
  std::span<const std::string_view> columns;
  // Fills the empty `cells` with parts of the line, one for each column, unless the line tells of no job. What the log
  // does not know is an empty cell. False if the line is no record of this form.
  bool (*split)(std::string_view line, std::vector<std::string_view>& cells);
};

// The Standard Workload Format of the Parallel Workloads Archive, version 2.2.
extern const LogForm kStandardWorkloadLog;
// The accounting logs of PBS Professional, OpenPBS and Torque. Only the end of a run gives a row.
extern const LogForm kPbsLog;

// Empty, or a comment.
bool IsLogComment(std::string_view line);

// The form of which the line is a record, or null.
const LogForm* LogFormOf(std::string_view line);

}  // namespace fakefleet

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/document/byte_source.h"

namespace fakefleet {

inline constexpr std::size_t kLongestTableRow = std::size_t{16} << 20U;

// The lines of a table, ended by LF, CRLF or CR, with plain spaces for no-break ones. Throws MalformedText.
class TableLines {
 public:
  // The source must outlive it.
  explicit TableLines(ByteSource& source) : source_(source) {}

  // False at the end.
  bool Next();
  // Lasts until the next call of Next.
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] int number() const { return number_; }

  // The lines to come, each ended by LF, until they are longer than `bytes`. Next still goes through them.
  std::string_view Ahead(std::size_t bytes = std::string_view::npos);

  // The first line that is not UTF-8, or 0.
  [[nodiscard]] int first_not_utf8() const { return first_not_utf8_; }

 private:
  bool Read(std::string& line);
  void Normalise(std::string& line);

  ByteSource& source_;
  std::string text_, ahead_;
  std::size_t passed_ = 0;  // Of `ahead_`.
  int number_ = 0, lines_read_ = 0, first_not_utf8_ = 0;
};

// A log that has no header, and is read as a table of fixed columns.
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

// Whether a line of a log is empty or a comment.
bool IsLogComment(std::string_view line);

// How the cells of a table are told apart.
struct TableDialect {
  char separator = ',';
  std::vector<std::size_t> column_ends;  // If there are any, the columns have fixed widths and no separator.
  const LogForm* log = nullptr;          // If there is one, it parts the lines. One that it refuses is one cell.
  std::size_t unquoted_width = 0;  // A line that has so many cells as it stands is parted so, whatever its quotes.
};

// Parts lines into cells, which lose their quotes, the spaces around them and a spreadsheet's marks for text.
class CellSplitter {
 public:
  static constexpr std::size_t kMostCells = 16'384;

  // Moves `lines` through the next row, which quotes may spread over several. False at the end. Throws MalformedText.
  bool Next(TableLines& lines, const TableDialect& dialect);

  // They last until the next call of Next, here or on the lines.
  [[nodiscard]] std::vector<std::string_view>& cells() { return cells_; }
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  // On which the row starts.
  [[nodiscard]] int line() const { return line_; }

 private:
  void Add(std::string_view cell);
  void Split(std::string_view line, char separator);
  void SplitByWidths(std::string_view line, const std::vector<std::size_t>& ends);
  void SplitWithQuotes(TableLines& lines, const TableDialect& dialect);
  void SplitQuoted(TableLines& lines, char separator);
  std::string_view TakeQuoted(TableLines& lines, std::string_view rest);

  int line_ = 0;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  std::vector<std::size_t> cell_ends_;  // In `unquoted_`.
};

// Whether a line starts with #, other than in a spreadsheet's #N/A.
bool IsComment(std::string_view line);

// Whether a line with these cells is empty or only draws: the dashes under a header, a border or a Markdown fence.
bool IsDecoration(const std::vector<std::string_view>& cells);

}  // namespace fakefleet

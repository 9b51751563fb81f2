#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "scenarios/document/byte_source.h"

namespace fakefleet {

inline constexpr std::size_t kLongestTableRow = std::size_t{16} << 20U;

// The lines of a table, ended by LF, CRLF or CR, with plain spaces for no-break ones. Throws
// MalformedText.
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

}  // namespace fakefleet

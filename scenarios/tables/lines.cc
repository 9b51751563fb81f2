#include "scenarios/tables/lines.h"

#include <unicode/ustring.h>

#include <cstdint>
#include <cstring>
#include <utility>

#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

bool IsAscii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080U) == 0;
}

void ReplaceAll(std::string& text, std::string_view old, std::string_view replacement) {
  std::string replaced;
  std::string_view rest = text;
  for (std::size_t at = rest.find(old); at != std::string_view::npos; at = rest.find(old)) {
    replaced.append(rest.substr(0, at)).append(replacement);
    rest.remove_prefix(at + old.size());
  }
  if (rest.size() < text.size()) text = replaced.append(rest);
}

}  // namespace

void TableLines::Normalise(std::string& line) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, line.data(), static_cast<int>(line.size()), &status);
  if (status == U_INVALID_CHAR_FOUND && first_not_utf8_ == 0) first_not_utf8_ = lines_read_;
  for (const std::string_view space : {"\u00a0", "\u2009", "\u202f"}) ReplaceAll(line, space, " ");
  ReplaceAll(line, "\ufeff", "");  // Joined files have a byte order mark each.
}

bool TableLines::Read(std::string& line) {
  // Both ends are sought within a window, or each line would search a whole chunk for the end that its file lacks.
  constexpr std::size_t kWindowBytes = 256;
  std::string_view window = source_.Peek().substr(0, kWindowBytes);
  if (window.empty()) return false;
  ++lines_read_;
  line.clear();
  for (; !window.empty(); window = source_.Peek().substr(0, kWindowBytes)) {
    std::string_view part = window.substr(0, window.find('\n'));
    part = part.substr(0, part.find('\r'));
    line += part;
    if (part.size() < window.size()) {
      const bool ends_in_return = window[part.size()] == '\r';
      source_.Skip(part.size() + 1);
      if (ends_in_return && source_.Peek().starts_with('\n')) source_.Skip(1);
      break;
    }
    source_.Skip(part.size());
    if (line.size() > kLongestTableRow) {
      throw MalformedText{.line = lines_read_, .problem = "the line is over 16 MiB", .fix = "is this a table of text?"};
    }
  }
  if (!IsAscii(line)) Normalise(line);
  return true;
}

bool TableLines::Next() {
  if (passed_ < ahead_.size()) {
    text_.assign(ahead_, passed_, ahead_.find('\n', passed_) - passed_);
    passed_ += text_.size() + 1;
  } else if (!Read(text_)) {
    return false;
  }
  ++number_;
  return true;
}

std::string_view TableLines::Ahead(std::size_t bytes) {
  ahead_.erase(0, std::exchange(passed_, 0));
  for (std::string line; ahead_.size() <= bytes && Read(line);) ahead_.append(line) += '\n';
  return ahead_;
}

}  // namespace fakefleet

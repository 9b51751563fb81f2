#include "scenarios/text/encoding.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <system_error>

namespace fakefleet {
namespace {

// Converts the front of the text as far as it is in this encoding, and removes that.
std::string TakeAsUtf8(std::string_view& text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw std::system_error(errno, std::generic_category(), encoding);
  std::string converted(3 * text.size(), '\0');
  char* from = const_cast<char*>(text.data());  // iconv only reads it.
  char* to = converted.data();
  std::size_t unread = text.size();
  std::size_t room = converted.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.remove_prefix(text.size() - unread);
  converted.resize(converted.size() - room);
  return converted;
}

}  // namespace

bool IsAscii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080U) == 0;
}

std::optional<std::string> RecodeIfNotUtf8(std::string_view text) {
  std::string_view rest = text;
  TakeAsUtf8(rest, "UTF-8");
  if (rest.empty()) return std::nullopt;
  std::string known(text);
  for (char& byte : known) {
    if (std::string_view("\x81\x8d\x8f\x90\x9d").find(byte) != std::string_view::npos) byte = '?';  // It lacks these.
  }
  rest = known;
  return TakeAsUtf8(rest, "WINDOWS-1252");
}

}  // namespace fakefleet

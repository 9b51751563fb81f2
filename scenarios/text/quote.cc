#include "scenarios/text/quote.h"

#include <fmt/format.h>

#include "models/core/nearest.h"

namespace fakefleet {

std::string Quote(std::string_view text) {
  std::size_t cut = 80;
  if (text.size() <= cut) return fmt::format("\"{}\"", text);
  const auto continues_character = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; };
  while (cut > 0 && continues_character(text[cut])) --cut;
  return fmt::format("\"{}...\"", text.substr(0, cut));
}

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      printable += c == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
    } else {
      printable += c;
    }
  }
  return printable;
}

std::string Suggest(std::string_view word, std::span<const std::string_view> known) {
  constexpr std::size_t kMostListed = 24;
  if (const auto nearest = Nearest(word, known)) return fmt::format("did you mean {}?", Quote(*nearest));
  if (known.empty()) return "remove it";
  return fmt::format("use one of {}{}", fmt::join(known.first(std::min(known.size(), kMostListed)), ", "),
                     known.size() > kMostListed ? ", ..." : "");
}

}  // namespace fakefleet

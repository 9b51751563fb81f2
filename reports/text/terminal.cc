#include "reports/text/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace fakefleet {
namespace {

constexpr std::size_t kLineWidth = 100;

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

bool IsContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

// Absent unless the text starts with well-formed UTF-8.
std::optional<Character> FirstCharacter(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(first));
  if (bytes == 0) return Character{.code = first};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return std::nullopt;
  char32_t code = first & (0x7fU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!IsContinuation(byte)) return std::nullopt;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> kLeastCode{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < kLeastCode[bytes] || code > 0x10ffff || surrogate) return std::nullopt;
  return Character{.code = code, .bytes = bytes};
}

bool IsUnprintable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool control = code < 0x20 || within(0x7f, 0x9f);
  const bool directional = code == 0x61c || within(0x200e, 0x200f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return control || directional || code == 0xfeff || within(0xfffe, 0xffff);
}

std::string Escape(char32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\t') return "\\t";
  const auto number = static_cast<unsigned>(code);
  return code < 0x80 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
}

bool NeedsNoQuotes(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         std::string_view("_-+=./:,@%").find(c) != std::string_view::npos;
}

// Bash's $'...', the only quoting that can spell out a control character.
std::string QuoteWithEscapes(std::string_view word) {
  std::string quoted = "$'";
  for (const char c : word) {
    quoted += NeedsNoQuotes(c) ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return quoted + '\'';
}

}  // namespace

std::string Harmless(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const std::optional<Character> character = FirstCharacter(text);
    if (!character) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (IsUnprintable(character->code)) {
      shown += Escape(character->code);
    } else {
      shown += text.substr(0, character->bytes);
    }
    text.remove_prefix(character ? character->bytes : 1);
  }
  return shown;
}

std::size_t DisplayWidth(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, IsContinuation));
}

std::string Paragraph(std::string_view lead, std::string_view text) {
  const std::string harmless = Harmless(text);
  const std::size_t indent = DisplayWidth(lead);
  std::string lines(lead);
  std::size_t column = indent;
  for (std::string_view rest = harmless; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    if (column > indent && column + 1 + DisplayWidth(word) > kLineWidth) {
      lines.append(1, '\n').append(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += DisplayWidth(word);
  }
  return lines + '\n';
}

std::string ShellQuote(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, NeedsNoQuotes)) return std::string(word);
  if (Harmless(word) != word) return QuoteWithEscapes(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace fakefleet

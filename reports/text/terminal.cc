#include "reports/text/terminal.h"

#include <fmt/format.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

constexpr std::size_t kLineWidth = 100;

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
  return ascii::IsAlphanumeric(c) || std::string_view("_-+=./:,@%").find(c) != std::string_view::npos;
}

// Bash's $'...', the only quoting that can spell out a control character.
std::string QuoteWithEscapes(std::string_view word) {
  std::string quoted = "$'";
  for (const char c : word) {
    quoted += NeedsNoQuotes(c) ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return quoted + '\'';
}

// Some spreadsheets trim a cell before they read it.
bool IsFormula(std::string_view text) {
  return text.find_first_of("=+-@") == text.find_first_not_of(' ') && text.find_first_of("=+-@") != std::string::npos &&
         !ascii::ParseDouble(text);
}

}  // namespace

std::string Harmless(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    UChar32 code = 0;
    U8_NEXT(bytes, end, text.size(), code);  // NOLINT(bugprone-inc-dec-in-conditions): inside the macro
    if (code < 0) {
      shown += fmt::format("\\x{:02x}", fmt::join(bytes + start, bytes + end, "\\x"));
    } else if (IsUnprintable(code)) {
      shown += Escape(code);
    } else {
      shown += text.substr(start, end - start);
    }
  }
  return shown;
}

std::size_t DisplayWidth(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); }));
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

std::string CsvCell(std::string_view text) {
  std::string cell = Harmless(text);
  if (IsFormula(cell)) cell.insert(cell.begin(), '\'');
  // Where a comma is the decimal sign, spreadsheets split at semicolons.
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace fakefleet

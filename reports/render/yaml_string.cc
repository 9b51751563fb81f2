#include "reports/render/yaml_string.h"

#include <algorithm>
#include <array>

#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool IsLetter(char c) { return Lower(c) >= 'a' && Lower(c) <= 'z'; }

bool IsNameCharacter(char c) {
  return IsLetter(c) || (c >= '0' && c <= '9') || std::string_view("._-/:").find(c) != std::string_view::npos;
}

bool IsKeyword(std::string_view text) {
  constexpr auto kKeywords =
      std::to_array<std::string_view>({"y", "n", "yes", "no", "on", "off", "true", "false", "null"});
  return std::ranges::any_of(kKeywords,
                             [text](std::string_view word) { return std::ranges::equal(text, word, {}, Lower); });
}

bool IsName(std::string_view text) {
  return !text.empty() && IsLetter(text.front()) && text.back() != ':' && std::ranges::all_of(text, IsNameCharacter) &&
         !IsKeyword(text);
}

bool IsQuantityWithUnit(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::string_view>({"m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"});
  const std::size_t digits = text.find_first_not_of("0123456789");
  return digits != 0 && digits != std::string_view::npos && std::ranges::count(kUnits, text.substr(digits)) > 0;
}

}  // namespace

std::string YamlString(std::string_view text) {
  if (IsName(text) || IsQuantityWithUnit(text)) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return Harmless(quoted) + '"';
}

}  // namespace fakefleet

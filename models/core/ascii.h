#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// The steps of small parsers. Unlike <cctype>, they depend on no locale and take any char.
// Each Take removes from the front of `text` what it returns.
namespace fakefleet::ascii {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsCapital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr char Lower(char c) { return IsCapital(c) ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool IsLetter(char c) { return Lower(c) >= 'a' && Lower(c) <= 'z'; }
constexpr bool IsAlphanumeric(char c) { return IsLetter(c) || IsDigit(c); }
constexpr bool IsSpace(char c) { return c == ' ' || c == '\t'; }
constexpr bool IsSpaceOrLineEnd(char c) { return IsSpace(c) || c == '\r' || c == '\n'; }

constexpr bool StartsWithDigit(std::string_view text) { return !text.empty() && IsDigit(text.front()); }

// Whether the text is one of the lower-case words, in any case.
constexpr bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [text](std::string_view word) { return std::ranges::equal(text, word, {}, Lower); });
}

inline std::string Lowercase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), Lower);
  return lower;
}

template <bool (*IsBlank)(char) = IsSpace>
constexpr std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool Take(std::string_view& text, char wanted) {
  if (text.empty() || text.front() != wanted) return false;
  text.remove_prefix(1);
  return true;
}

// Whether it was a minus.
constexpr bool TakeSign(std::string_view& text) { return !Take(text, '+') && Take(text, '-'); }

template <bool (*Belongs)(char)>
constexpr std::string_view TakeWhile(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && Belongs(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

constexpr std::string_view TakeDigits(std::string_view& text) { return TakeWhile<IsDigit>(text); }
constexpr std::string_view TakeLetters(std::string_view& text) { return TakeWhile<IsLetter>(text); }
constexpr std::string_view TakeSpaces(std::string_view& text) { return TakeWhile<IsSpace>(text); }

// Removes the separator too.
constexpr std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// A finite number that `T` can hold. It may have a minus sign, but no plus or space.
template <typename T>
std::optional<T> TakeNumber(std::string_view& text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !std::isfinite(number)) return std::nullopt;
  text = {end, text.data() + text.size()};
  return number;
}

// Nothing unless the whole text is such a number.
template <std::integral T>
std::optional<T> ParseInteger(std::string_view text) {
  const std::optional<T> number = TakeNumber<T>(text);
  return text.empty() ? number : std::nullopt;
}
inline std::optional<double> ParseDouble(std::string_view text) {
  const std::optional<double> number = TakeNumber<double>(text);
  return text.empty() ? number : std::nullopt;
}

// The number that ends a generated name, as in train-12. It has no leading zero.
inline std::optional<std::size_t> ParseIndex(std::string_view text) {
  return text.size() > 1 && text.front() == '0' ? std::nullopt : ParseInteger<std::size_t>(text);
}

// Inexact past 15 digits.
constexpr double ValueOf(std::string_view digits) {
  double value = 0;
  for (const char digit : digits) value = (value * 10) + (digit - '0');
  return value;
}

// A point or a comma with the digits after it. 0 if there are none.
constexpr double TakeFraction(std::string_view& text) {
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !IsDigit(text[1])) return 0;
  text.remove_prefix(1);
  const std::string_view digits = TakeDigits(text).substr(0, 15);
  double scale = 1;
  for (std::size_t i = 0; i < digits.size(); ++i) scale *= 10;
  return ValueOf(digits) / scale;
}

}  // namespace fakefleet::ascii

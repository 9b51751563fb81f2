#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>

#include "models/core/ascii.h"
#include "scenarios/document/parsers.h"

namespace fakefleet {
namespace {

constexpr auto kNulls = std::to_array<std::string_view>({"", "~", "null", "Null", "NULL"});
constexpr auto kTruths =
    std::to_array<std::string_view>({"true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"});
constexpr auto kFalsehoods =
    std::to_array<std::string_view>({"false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"});
constexpr auto kInfinities = std::to_array<std::string_view>({".inf", ".Inf", ".INF"});
constexpr auto kNotNumbers = std::to_array<std::string_view>({".nan", ".NaN", ".NAN"});
constexpr std::size_t kLongestWord = 5;

bool Among(std::span<const std::string_view> words, std::string_view text) {
  return text.size() <= kLongestWord && std::ranges::find(words, text) != words.end();
}

struct SignedDigits {
  bool negative = false;
  std::string digits;  // Without underscores. Empty if the text cannot be a number.
};

SignedDigits SplitSign(std::string_view text) {
  SignedDigits split{.negative = ascii::TakeSign(text)};
  if (!ascii::StartsWithDigit(text) && !text.starts_with('.')) return split;
  split.digits = text;
  std::erase(split.digits, '_');
  return split;
}

int TakeBase(std::string_view& digits) {
  if (digits.size() < 2 || digits.front() != '0') return 10;
  const std::size_t letter = std::string_view("xXbBoO").find(digits[1]);
  if (letter == std::string_view::npos) return 8;
  digits.remove_prefix(2);
  return std::array{16, 2, 8}[letter / 2];
}

std::optional<std::int64_t> ToInteger(const SignedDigits& split) {
  std::string_view digits = split.digits;
  const int base = TakeBase(digits);
  std::int64_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size, base);
  if (error != std::errc{} || end != digits.end() || digits.starts_with('-')) return std::nullopt;
  return split.negative ? -size : size;
}

std::optional<double> ToFraction(std::string_view digits) {
  if (Among(kInfinities, digits)) return std::numeric_limits<double>::infinity();
  if (Among(kNotNumbers, digits)) return std::numeric_limits<double>::quiet_NaN();
  return ascii::ParseDouble(digits);
}

}  // namespace

std::optional<bool> PlainBoolean(std::string_view text) {
  if (Among(kTruths, text)) return true;
  if (Among(kFalsehoods, text)) return false;
  return std::nullopt;
}

std::optional<std::int64_t> PlainInteger(std::string_view text) { return ToInteger(SplitSign(text)); }

std::optional<double> PlainNumber(std::string_view text) {
  const SignedDigits split = SplitSign(text);
  if (split.digits.empty()) return std::nullopt;
  if (const auto integer = ToInteger(split)) return static_cast<double>(*integer);
  const auto size = ToFraction(split.digits);
  return size && split.negative ? -*size : size;
}

ValueType TypeOfPlainScalar(std::string_view text) {
  if (Among(kNulls, text)) return ValueType::kNull;
  if (PlainBoolean(text)) return ValueType::kBoolean;
  return PlainNumber(text) ? ValueType::kNumber : ValueType::kText;
}

}  // namespace fakefleet

#include "scenarios/text/quantity.h"

#include <array>
#include <limits>
#include <string>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

struct Scale {
  std::int64_t power_of_ten = 0;
  int power_of_1024 = 0;
};

struct Suffix {
  std::string_view text;
  Scale scale;
};

constexpr auto kSuffixes = std::to_array<Suffix>({
    {.text = "", .scale = {}},
    {.text = "n", .scale = {.power_of_ten = -9}},
    {.text = "u", .scale = {.power_of_ten = -6}},
    {.text = "m", .scale = {.power_of_ten = -3}},
    {.text = "k", .scale = {.power_of_ten = 3}},
    {.text = "M", .scale = {.power_of_ten = 6}},
    {.text = "G", .scale = {.power_of_ten = 9}},
    {.text = "T", .scale = {.power_of_ten = 12}},
    {.text = "P", .scale = {.power_of_ten = 15}},
    {.text = "E", .scale = {.power_of_ten = 18}},
    {.text = "Ki", .scale = {.power_of_1024 = 1}},
    {.text = "Mi", .scale = {.power_of_1024 = 2}},
    {.text = "Gi", .scale = {.power_of_1024 = 3}},
    {.text = "Ti", .scale = {.power_of_1024 = 4}},
    {.text = "Pi", .scale = {.power_of_1024 = 5}},
    {.text = "Ei", .scale = {.power_of_1024 = 6}},
});

std::optional<Scale> ParseSuffix(std::string_view text) {
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.text == text) return suffix.scale;
  }
  if (!text.starts_with('e') && !text.starts_with('E')) return std::nullopt;
  text.remove_prefix(1);
  const bool negative = ascii::TakeSign(text);
  const auto exponent = ascii::StartsWithDigit(text) ? ascii::ParseInteger<std::int32_t>(text) : std::nullopt;
  if (!exponent) return std::nullopt;
  return Scale{.power_of_ten = negative ? -*exponent : *exponent};
}

void MultiplyBy1024(std::string& digits) {
  int carry = 0;
  for (std::size_t place = digits.size(); place-- > 0;) {
    carry += (digits[place] - '0') * 1024;
    digits[place] = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// Requires digits without a leading zero.
std::int64_t ScaleAndRoundUp(std::string_view digits, std::int64_t power_of_ten) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  const std::int64_t whole_digits = std::ssize(digits) + power_of_ten;
  if (whole_digits <= 0) return 1;
  std::int64_t whole = 0;
  for (std::size_t place = 0; place < static_cast<std::size_t>(whole_digits); ++place) {
    const int digit = place < digits.size() ? digits[place] - '0' : 0;
    if (whole > (kLargest - digit) / 10) return kLargest;
    whole = (whole * 10) + digit;
  }
  const bool has_fraction = digits.find_first_not_of('0', static_cast<std::size_t>(whole_digits)) != std::string::npos;
  return has_fraction && whole < kLargest ? whole + 1 : whole;
}

}  // namespace

std::optional<ParsedQuantity> ParseQuantity(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const bool negative = ascii::TakeSign(text);
  std::string digits(ascii::TakeDigits(text));
  const std::string_view fraction = ascii::Take(text, '.') ? ascii::TakeDigits(text) : "";
  const std::optional<Scale> scale = ParseSuffix(text);
  if (!scale) return std::nullopt;

  digits += fraction;
  // Kubernetes takes a number without digits for 0, except at scales for which it needs long arithmetic.
  if (digits.empty() && (scale->power_of_1024 >= 5 || scale->power_of_ten < -9)) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return ParsedQuantity{};
  for (int i = 0; i < scale->power_of_1024; ++i) MultiplyBy1024(digits);
  const std::int64_t power_of_ten = scale->power_of_ten - std::ssize(fraction);
  return ParsedQuantity{.units = ScaleAndRoundUp(digits, power_of_ten),
                        .thousandths = ScaleAndRoundUp(digits, power_of_ten + 3),
                        .negative = negative};
}

}  // namespace fakefleet

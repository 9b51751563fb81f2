#include "reports/text/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

struct NumberedName {
  std::string_view stem, digits;
  std::uint64_t number = 0;
};

NumberedName SplitNumber(std::string_view name) {
  constexpr std::size_t kMostDigits = 18;
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  if (name.size() - stem > kMostDigits) return {.stem = name};
  const std::string_view digits = name.substr(stem);
  return {
      .stem = name.substr(0, stem), .digits = digits, .number = ascii::ParseInteger<std::uint64_t>(digits).value_or(0)};
}

bool SameFamily(const NumberedName& a, const NumberedName& b) {
  return a.stem == b.stem && !a.digits.empty() && !b.digits.empty();
}

// A range is written with the padding of its first number, so every number in it must have that padding.
bool Continues(const NumberedName& first, const NumberedName& last, const NumberedName& next) {
  return SameFamily(first, next) && next.number == last.number + 1 &&
         next.digits == fmt::format("{:0{}}", next.number, first.digits.size());
}

// Takes names of one family from the front, at least one, until their text is `width` long.
std::string TakeFamily(std::span<const NumberedName>& names, std::size_t width) {
  const NumberedName first = names.front();
  const std::size_t before = names.size();
  std::string ranges;
  while (names.size() == before ||
         (!names.empty() && SameFamily(first, names.front()) && first.stem.size() + ranges.size() < width)) {
    std::size_t length = 1;
    while (length < names.size() && Continues(names.front(), names[length - 1], names[length])) ++length;
    if (!ranges.empty()) ranges += ',';
    ranges += names.front().digits;
    if (length > 1) ranges += fmt::format("-{}", names[length - 1].digits);
    names = names.subspan(length);
  }
  if (before - names.size() == 1) return fmt::format("{}{}", first.stem, ranges);
  return fmt::format("{}[{}]", first.stem, ranges);
}

}  // namespace

std::string WithCommas(std::uint64_t number) {
  std::string text = fmt::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string Counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", WithCommas(number), noun, number == 1 ? "" : "s");
}

std::string Percent(double part) {
  constexpr double kRoundingError = 1e-9;
  const double percent = part * 100;
  if (percent > 0 && percent < 1) return fmt::format("{:.1f}%", std::max(percent, 0.1));
  if (percent > 99 && percent < 100 - kRoundingError) return fmt::format("{:.1f}%", std::min(percent, 99.9));
  return fmt::format("{:.0f}%", percent);
}

std::string NameRanges(std::span<const std::string_view> names, std::size_t width) {
  std::vector<NumberedName> sorted(names.size());
  std::ranges::transform(names, sorted.begin(), SplitNumber);
  std::ranges::sort(sorted, {}, [](const NumberedName& name) { return std::tie(name.stem, name.number, name.digits); });

  std::string text;
  std::span<const NumberedName> rest = sorted;
  while (!rest.empty() && (text.empty() || text.size() + rest.front().stem.size() < width)) {
    const std::size_t room = width - text.size();
    if (!text.empty()) text += ", ";
    text += TakeFamily(rest, room);
  }
  return rest.empty() ? text : fmt::format("{} and {} more", text, WithCommas(rest.size()));
}

}  // namespace fakefleet

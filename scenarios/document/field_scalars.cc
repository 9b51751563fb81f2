// The members of Field that read a scalar as a typed value.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/core/ascii.h"
#include "models/kube/resources.h"
#include "scenarios/document/field.h"
#include "scenarios/document/parsers.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

// 1.0 and 1e3 are whole numbers too, once kubectl has turned them into JSON.
std::optional<std::int64_t> WholeNumber(std::string_view text) {
  if (const auto integer = PlainInteger(text)) return integer;
  const std::optional<double> number = PlainNumber(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

// An unquoted number in the decimal form that an API server would be sent.
std::string Decimal(std::string_view text) {
  if (const auto integer = PlainInteger(text)) return fmt::to_string(*integer);
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

std::string_view AdviceOnRange(std::string_view number, double max) {
  return PlainNumber(number) > max ? "lower it to within that limit" : "choose one in that range";
}

}  // namespace

std::optional<std::string_view> Field::Text() const {
  if (IsText()) return document_->Text(id_);
  if (IsMap() || IsList()) {
    RefuseValue("text", "give a single value");
  } else if (*this) {
    RefuseValue("text", fmt::format("put it in quotes, or Kubernetes reads it as {}", ToJson()));
  }
  return std::nullopt;
}

std::optional<std::string_view> Field::Scalar() const {
  if (!*this) return std::nullopt;
  if (!IsMap() && !IsList()) return document_->Text(id_);
  RefuseValue("a single value", "check the brackets and the indentation");
  return std::nullopt;
}

std::optional<bool> Field::Boolean() const {
  if (!Expect(ValueType::kBoolean, "true or false", "write one of them, without quotes")) return std::nullopt;
  return PlainBoolean(document_->Text(id_));
}

std::optional<std::int64_t> Field::Integer(std::int64_t min, std::int64_t max) const {
  if (!Expect(ValueType::kNumber, "a whole number", "write digits, without quotes")) return std::nullopt;
  const std::optional<std::int64_t> integer = WholeNumber(document_->Text(id_));
  if (integer && *integer >= min && *integer <= max) return integer;
  RefuseValue(fmt::format("a whole number from {} to {}", min, max),
              AdviceOnRange(document_->Text(id_), static_cast<double>(max)));
  return std::nullopt;
}

std::optional<double> Field::Number(double min, double max) const {
  if (!Expect(ValueType::kNumber, "a number", "write digits, without quotes")) return std::nullopt;
  const std::optional<double> number = PlainNumber(document_->Text(id_));
  if (number && *number >= min && *number <= max) return number;
  RefuseValue(fmt::format("a number from {} to {}", min, max), AdviceOnRange(document_->Text(id_), max));
  return std::nullopt;
}

std::optional<Amount> Field::Quantity(std::string_view resource) const {
  if (!*this) return std::nullopt;
  const std::string_view text = document_->Text(id_);
  const auto quantity = IsNumber() ? ParseQuantity(Decimal(text))
                                   : ParseQuantity(IsText() ? ascii::Trimmed<ascii::IsSpaceOrLineEnd>(text) : "");
  if (!quantity) {
    RefuseValue("a quantity", "write a number with an optional suffix, such as 2, 500m or 64Gi");
    return std::nullopt;
  }
  const Amount amount{resource == kCpu ? quantity->thousandths : quantity->units};
  if (quantity->negative) {
    RefuseValue("greater than or equal to 0", "remove the minus sign");
  } else if (amount > kLargestAmount) {
    RefuseValue("within the limit of " + FormatQuantity(resource, kLargestAmount), "check the suffix");
  } else {
    return amount;
  }
  return std::nullopt;
}

std::optional<Duration> Field::Time() const {
  if (!*this) return std::nullopt;
  const std::string_view text = document_->Text(id_);
  const std::optional<Duration> time =
      IsNumber() ? ParseTime(Decimal(text)) : ParseTime(ascii::Trimmed<ascii::IsSpaceOrLineEnd>(text));
  if (!time) RefuseValue("a time from 0 to the limit of 1000 years", "write seconds, or units as in 90s, 1h30m or 7d");
  return time;
}

std::optional<std::size_t> Field::Choice(std::span<const std::string_view> names) const {
  const std::optional<std::string_view> text = Scalar();
  if (!text) return std::nullopt;
  const auto found = std::ranges::find(names, *text);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  Error("unsupported value " + Quote(*text), fmt::format("use one of {}", fmt::join(names, ", ")));
  return std::nullopt;
}

std::optional<std::size_t> Field::Choice(std::initializer_list<std::string_view> names) const {
  return Choice(std::span(names));
}

std::vector<std::string> Field::Texts() const {
  std::vector<std::string> texts;
  for (const Field& item : Items()) {
    // An API server reads a null in a list of strings as an empty string.
    if (const auto text = item.Text(); text || !item) texts.emplace_back(text.value_or(""));
  }
  return texts;
}

}  // namespace fakefleet

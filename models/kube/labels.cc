#include "models/kube/labels.h"

#include <algorithm>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

std::optional<std::int64_t> WholeNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  return ascii::ParseInteger<std::int64_t>(text);
}

}  // namespace

std::optional<std::string_view> FindLabel(const Labels& labels, std::string_view key) {
  const auto found = labels.find(key);
  if (found == labels.end()) return std::nullopt;
  return found->second;
}

bool Requirement::HoldsFor(std::optional<std::string_view> value) const {
  const auto listed = [&] { return value && std::ranges::find(values, *value) != values.end(); };
  switch (op) {
    case SelectorOperator::kIn:
      return listed();
    case SelectorOperator::kNotIn:
      return !listed();
    case SelectorOperator::kExists:
      return value.has_value();
    case SelectorOperator::kDoesNotExist:
      return !value;
    case SelectorOperator::kGt:
    case SelectorOperator::kLt:
      break;
  }
  if (!value || values.size() != 1) return false;
  const auto actual = WholeNumber(*value);
  const auto bound = WholeNumber(values.front());
  return actual && bound && (op == SelectorOperator::kGt ? *actual > *bound : *actual < *bound);
}

bool LabelSelector::Matches(const Labels& labels) const {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& each) { return each.HoldsFor(FindLabel(labels, each.key)); });
}

}  // namespace fakefleet

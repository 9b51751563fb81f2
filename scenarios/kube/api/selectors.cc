#include "scenarios/kube/api/selectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"

namespace fakefleet {
namespace {

// In the order of SelectorOperator. Each use allows the first so many.
constexpr std::array<std::string_view, 6> kOperators{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
constexpr auto kLabelOperators = std::span(kOperators).first<4>();
constexpr auto kFieldOperators = std::span(kOperators).first<2>();

bool IsInteger(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

void CheckValueCount(const Field& values, SelectorOperator op) {
  const std::string_view name = kOperators.at(static_cast<std::size_t>(op));
  const std::vector<Field> items = values.Items();
  switch (op) {
    case SelectorOperator::kIn:
    case SelectorOperator::kNotIn:
      if (items.empty()) values.Error(fmt::format("{} needs values", name), "list at least one, or use Exists");
      break;
    case SelectorOperator::kExists:
    case SelectorOperator::kDoesNotExist:
      if (!items.empty()) values.Error(fmt::format("{} takes no values", name), "remove them, or use In or NotIn");
      break;
    case SelectorOperator::kGt:
    case SelectorOperator::kLt:
      if (items.size() != 1) {
        values.Error(fmt::format("{} takes exactly one value", name), "write, for example, values: [\"4\"]");
      } else if (items.front().IsText() && !IsInteger(TextOrEmpty(items.front()))) {
        values.Warn("Gt and Lt compare integers, so a term with any other value matches no node");
      }
      break;
  }
}

// `value_form` is absent where an API server does not check the values.
Requirement ReadRequirement(const Field& item, std::span<const std::string_view> operators,
                            std::optional<NameForm> value_form) {
  item.DoubtKeysBut({"key", "operator", "values"});
  Requirement requirement{.key = std::string(RequiredName(item, "key", NameForm::kQualified, "app"))};
  const Field values = item["values"];
  for (const Field& value : values.Items()) {
    requirement.values.emplace_back(value_form ? OptionalName(value, *value_form) : TextOrEmpty(value));
  }
  if (const auto op = item.Required("operator", "In").Choice(operators)) {
    requirement.op = static_cast<SelectorOperator>(*op);
    CheckValueCount(values, requirement.op);
  }
  return requirement;
}

Requirement ReadFieldRequirement(const Field& item) {
  Requirement requirement = ReadRequirement(item, kFieldOperators, NameForm::kDnsSubdomain);
  if (!requirement.key.empty() && requirement.key != "metadata.name") {
    item["key"].Error(fmt::format("a node cannot be selected by the field {}", requirement.key),
                      "use metadata.name, or matchExpressions for a label");
  }
  if (requirement.values.size() > 1) {
    item["values"].Error("matchFields takes exactly one value", "give each node a term of its own");
  }
  return requirement;
}

NodeSelectorTerm ReadNodeTerm(const Field& field, std::optional<NameForm> value_form) {
  field.DoubtKeysBut({"matchExpressions", "matchFields"});
  NodeSelectorTerm term;
  for (const Field& item : field["matchExpressions"].Items()) {
    term.expressions.push_back(ReadRequirement(item, kOperators, value_form));
  }
  for (const Field& item : field["matchFields"].Items()) term.fields.push_back(ReadFieldRequirement(item));
  return term;
}

}  // namespace

LabelSelector SelectorOf(const Labels& labels) {
  LabelSelector selector;
  selector.requirements.reserve(labels.size());
  for (const auto& [key, value] : labels) selector.requirements.push_back({.key = key, .values = {value}});
  return selector;
}

std::optional<LabelSelector> ReadLabelSelector(const Field& field) {
  if (!field) return std::nullopt;
  field.DoubtKeysBut({"matchLabels", "matchExpressions"});
  LabelSelector selector = SelectorOf(ReadLabels(field["matchLabels"]));
  for (const Field& item : field["matchExpressions"].Items()) {
    selector.requirements.push_back(ReadRequirement(item, kLabelOperators, NameForm::kLabelValue));
  }
  return selector;
}

std::vector<NodeSelectorTerm> ReadNodeSelector(const Field& field) {
  field.DoubtKeysBut({"nodeSelectorTerms"});
  const Field list = field["nodeSelectorTerms"];
  std::vector<NodeSelectorTerm> terms;
  for (const Field& item : list.Items()) terms.push_back(ReadNodeTerm(item, NameForm::kLabelValue));
  if (terms.empty()) list.Error("must have at least one term", fmt::format("add one, or remove {}", field.Key()));
  return terms;
}

NodeAffinity ReadNodeAffinity(const Field& field) {
  NodeAffinity affinity;
  if (!field) return affinity;
  field.DoubtKeysBut({kRequiredTerms, kPreferredTerms});
  if (const Field required = field[kRequiredTerms]) affinity.required = ReadNodeSelector(required);
  for (const Field& item : field[kPreferredTerms].Items()) {
    item.DoubtKeysBut({"weight", "preference"});
    affinity.preferred.push_back(
        {.weight = ReadTermWeight(item), .term = ReadNodeTerm(item["preference"], std::nullopt)});
  }
  return affinity;
}

std::int32_t ReadTermWeight(const Field& term) { return ReadInt32(term.Required("weight", "50"), 1, 100).value_or(1); }

}  // namespace fakefleet

#include <algorithm>

#include "models/core/check.h"
#include "scenarios/document/parsers.h"
#include "scenarios/document/read.h"
#include "scenarios/kube/api/selectors.h"
#include "tests/fuzz/targets/targets.h"

namespace fakefleet::fuzz {
namespace {

std::optional<Document> Parse(std::string_view text) {
  Diagnostics diagnostics;
  std::optional<Document> document = ParseDocument(text, {.file = "input", .line = 1}, diagnostics);
  Check(document.has_value() == (diagnostics.error_count() == 0), "a text is either read or reported");
  return document;
}

// What kubectl would send of it.
Document ThroughJson(const Document& document) {
  std::optional<Document> copy = Parse(WriteJson(document, kRootValue));
  Check(copy.has_value(), "the JSON that is written can be read");
  return std::move(*copy);
}

bool AreAlike(const Document& one, ValueId id, const Document& other, ValueId other_id) {
  if (one.Type(id) == ValueType::kNumber) return true;  // JSON has one spelling for each, and none for infinity.
  if (one.Type(id) != other.Type(other_id)) return false;
  if (one.Type(id) == ValueType::kText) return one.Text(id) == other.Text(other_id);
  std::vector<ValueId> members;
  for (const ValueId member : one.MembersOf(id)) members.push_back(member);
  if (one.Type(id) == ValueType::kMap) members = one.DistinctMembers(id);
  auto next = members.begin();
  for (const ValueId member : other.MembersOf(other_id)) {
    if (next == members.end() || one.Key(*next) != other.Key(member)) return false;
    if (!AreAlike(one, *next++, other, member)) return false;
  }
  return next == members.end();
}

struct Selection {
  std::optional<LabelSelector> selector;
  NodeAffinity affinity;
  bool operator==(const Selection&) const = default;
};

std::optional<Selection> ReadSelection(const Document& document) {
  Diagnostics diagnostics;
  const Field root(document, diagnostics);
  Selection selection{ReadLabelSelector(root["selector"]), ReadNodeAffinity(root["nodeAffinity"])};
  return diagnostics.error_count() == 0 ? std::optional(std::move(selection)) : std::nullopt;
}

void CheckMeaning(const Requirement& requirement) {
  using enum SelectorOperator;
  Check(!requirement.key.empty(), "a requirement has a key");
  const bool is_negative = requirement.op == kNotIn || requirement.op == kDoesNotExist;
  Check(requirement.HoldsFor(std::nullopt) == is_negative, "only a negative holds without the label");
  Check(requirement.values.empty() == (requirement.op == kExists || requirement.op == kDoesNotExist),
        "the operator decides whether there are values");
  for (const std::string& value : requirement.values) {
    Check(requirement.HoldsFor(value) == (requirement.op == kIn), "only In holds for its own values");
  }
}

}  // namespace

bool Yaml(std::string_view input) {
  const std::optional<Document> document = Parse(input);
  if (document && document->Type(kRootValue) == ValueType::kMap) {
    Check(AreAlike(*document, kRootValue, ThroughJson(*document), kRootValue), "a map reads back from JSON");
  }
  return document.has_value();
}

bool Selectors(std::string_view input) {
  const std::optional<Document> document = Parse(input);
  if (!document || document->Type(kRootValue) != ValueType::kMap) return false;
  const std::optional<Selection> selection = ReadSelection(*document);
  if (!selection) return false;
  Check(ReadSelection(ThroughJson(*document)) == selection, "a selector means the same in YAML and in JSON");
  if (selection->selector) std::ranges::for_each(selection->selector->requirements, CheckMeaning);
  for (const NodeSelectorTerm& term : selection->affinity.required) {
    std::ranges::for_each(term.expressions, CheckMeaning);
    std::ranges::for_each(term.fields, CheckMeaning);
  }
  return true;
}

}  // namespace fakefleet::fuzz

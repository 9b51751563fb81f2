#include "scenarios/document/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/core/ascii.h"
#include "models/core/nearest.h"
#include "scenarios/document/near_miss.h"
#include "scenarios/document/parsers.h"
#include "scenarios/document/read.h"
#include "scenarios/document/stray_text.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::string_view kMapWanted = "a map", kListWanted = "a list";

void AppendKey(std::string& path, std::string_view key) {
  const auto in_word = [](char c) { return ascii::IsAlphanumeric(c) || c == '_' || c == '-'; };
  if (key.empty() || !std::ranges::all_of(key, in_word)) {
    path.append("[").append(key).append("]");
  } else {
    path.append(path.empty() ? "" : ".").append(key);
  }
}

std::string PathTo(const Document& document, ValueId root, ValueId id) {
  if (id == root) return root == kRootValue ? document.root_path() : std::string();
  const ValueId parent = document.Parent(id);
  std::string path = PathTo(document, root, parent);
  if (document.Type(parent) == ValueType::kList) return fmt::format("{}[{}]", path, document.Position(id));
  AppendKey(path, document.Key(id));
  return path;
}

}  // namespace

Field::Field(const Document& document, Diagnostics& diagnostics, ValueId root)
    : document_(&document), diagnostics_(&diagnostics), root_(root), id_(root) {}

void Field::RefuseValue(std::string_view wanted, std::string_view fix) const {
  const std::string found = [&]() -> std::string {
    if (IsMap()) return "a map";
    if (IsList()) return "a list";
    // What stands in place of a map or a list may have slipped there from a command or a secret.
    if (wanted == kMapWanted || wanted == kListWanted) return "a single value";
    return IsText() ? Quote(document_->Text(id_)) : std::string(document_->Text(id_).substr(0, 80));
  }();
  Error(fmt::format("must be {}, not {}", wanted, found), std::string(fix));
}

Field Field::Member(ValueId id) const {
  Field member = *this;
  member.id_ = id;
  return member;
}

Field Field::Missing(std::string_view key) const {
  Field missing = *this;
  missing.missing_ = true;
  if (missing_size_ + key.size() < missing_keys_.size()) {
    std::ranges::copy(key, missing.missing_keys_.begin() + missing_size_);
    missing.missing_size_ += static_cast<std::uint8_t>(key.size() + 1);
  } else {
    missing.missing_size_ = static_cast<std::uint8_t>(missing_keys_.size());  // The path ends early.
  }
  return missing;
}

Field Field::operator[](std::string_view key) const {
  if (!Expect(ValueType::kMap, kMapWanted, "write `key: value` entries, and check their indentation")) {
    Field missing = Missing(key);
    missing.reported_ = reported_ || static_cast<bool>(*this);
    return missing;
  }
  const std::optional<ValueId> found = document_->Find(id_, key);
  return found ? Member(*found) : Missing(key);
}

Field Field::Required(std::string_view key, std::string_view example) const {
  Field field = (*this)[key];
  if (field || field.reported_) return field;
  field.Error("is required", fmt::format("add it, such as {}: {}", key, example));
  field.reported_ = true;
  return field;
}

std::vector<Field> Field::Items() const {
  std::vector<Field> items;
  if (!Expect(ValueType::kList, kListWanted, "start each item with `- `, or put them in [ ]")) return items;
  for (const ValueId id : document_->MembersOf(id_)) items.push_back(Member(id));
  return items;
}

std::vector<Field> Field::Entries() const {
  std::vector<Field> entries;
  if (!Expect(ValueType::kMap, kMapWanted, "write `key: value` entries, and check their indentation")) return entries;
  const std::vector<ValueId> members = document_->DistinctMembers(id_);
  entries.reserve(members.size());
  for (const ValueId id : members) entries.push_back(Member(id));
  return entries;
}

std::vector<Field> Field::EntriesBut(std::span<const std::string_view> known) const {
  const auto is_known = [&](std::string_view key) { return std::ranges::find(known, key) != known.end(); };
  if (IsMap()) {
    bool all_known = true;
    for (const ValueId id : document_->MembersOf(id_)) all_known = all_known && is_known(document_->Key(id));
    if (all_known) return {};
  }
  std::vector<Field> entries = Entries();
  std::erase_if(entries, [&](const Field& entry) { return is_known(entry.Key()); });
  return entries;
}

std::string_view Field::Key() const {
  if (!missing_) return document_->Key(id_);
  const std::string_view keys(missing_keys_.data(), missing_size_ - 1U);
  return keys.substr(keys.rfind('\0') + 1);
}

std::string Field::ToJson() const { return missing_ ? "null" : WriteJson(*document_, id_); }

std::optional<Document> Field::Embedded() const {
  const std::optional<std::string_view> text = Text();
  if (!text) return std::nullopt;
  Location start = Locate();
  // Text of several lines is nearly always a block, which starts below its key.
  if (start.line > 0 && text->find('\n') != std::string_view::npos) ++start.line;
  return ParseDocument(*text, start, *diagnostics_);
}

Document Field::Copy() const {
  Document copy(document_->file());
  if (missing_) {
    copy.AddScalar({}, document_->Line(id_), ValueType::kNull, {});
  } else {
    copy.AddCopy({}, *document_, id_);
  }
  return copy;
}

Field Field::AsRoot() const {
  Field field = *this;
  field.root_ = id_;
  return field;
}

Field Field::From(Origin origin) const {
  Field field = *this;
  field.origin_ = origin;
  return field;
}

void Field::Error(std::string problem, std::string fix) const {
  if (!missing_) {
    std::optional<StrayText> stray = FindStrayText(document_->Text(id_));
    if (!stray) stray = FindStrayText(Key());
    if (stray) fix = stray->AdviceOn("it");
  }
  diagnostics_->Error(Locate(), std::move(problem), std::move(fix));
}

void Field::Warn(std::string text) const {
  if (!diagnostics_->Repeat(text)) diagnostics_->Warn(Locate(), std::move(text));
}

void Field::Guess(std::string problem, std::string fix) const {
  diagnostics_->Guess(Locate(), std::move(problem), std::move(fix));
}

void Field::Doubt(std::string problem, std::string fix) const {
  if (!diagnostics_->Repeat(problem)) diagnostics_->Doubt(Locate(), std::move(problem), std::move(fix));
}

void Field::RefuseKeysBut(std::span<const std::string_view> known) const {
  for (const Field& entry : EntriesBut(known)) entry.Error("unknown field", Suggest(entry.Key(), known));
}

void Field::DoubtKeysBut(std::span<const std::string_view> known) const {
  for (const Field& entry : EntriesBut(known)) {
    // A key without a value changes nothing, and in a damaged dump it may be a stray piece of a secret.
    if (!entry && origin_ != Origin::kWritten) continue;
    std::string problem = "unknown field " + Quote(entry.Key());
    if (auto advice = origin_ == Origin::kDump ? std::nullopt : AdviceOnNearMiss(entry, *this, known)) {
      entry.Guess(problem + ", which is left out", std::move(*advice));
      continue;
    }
    if (diagnostics_->Repeat(problem)) continue;
    const std::optional<std::string> nearest = Nearest(entry.Key(), known);
    entry.Doubt(std::move(problem),
                nearest ? fmt::format("did you mean {}?", Quote(*nearest)) : "check its spelling and indentation");
  }
}

void Field::DoubtKeysBut(std::initializer_list<std::string_view> known) const { DoubtKeysBut(std::span(known)); }

std::string Field::Path() const {
  std::string path = PathTo(*document_, root_, id_);
  std::string_view keys(missing_keys_.data(), missing_size_);
  while (!keys.empty() && keys.front() != '\0') {
    const std::string_view key = keys.substr(0, keys.find('\0'));
    AppendKey(path, key);
    keys.remove_prefix(key.size() + 1);
  }
  return path;
}

std::string Field::Place() const { return Locate().Place(); }

Location Field::Locate() const {
  const int line = document_->Line(id_);
  if (line == kSettingLine) return {.file = std::string(kSettingSource), .path = Path()};
  return {.file = document_->FileOf(id_), .line = line, .path = Path()};
}

}  // namespace fakefleet

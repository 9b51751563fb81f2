#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "scenarios/document/read.h"
#include "scenarios/scenario/edits.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// Lists that a setting may start, by naming an entry.
constexpr auto kNamedLists = std::to_array<std::string_view>({"pools", "workloads"});
// Maps whose keys often hold dots, so that all the rest of a path is one key.
constexpr auto kFlatMaps = std::to_array<std::string_view>(
    {"labels", "annotations", "nodeSelector", "matchLabels", "resources", "limits", "requests"});

bool Among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

// `a.b[c.d].e` has the steps a, b, c.d and e. Empty if the path is malformed.
std::vector<std::string_view> SplitPath(std::string_view path) {
  std::vector<std::string_view> steps;
  while (!path.empty()) {
    const bool bracketed = path.starts_with('[');
    std::size_t end = path.find_first_of(bracketed ? "]" : ".[");
    if (bracketed && end == std::string_view::npos) return {};
    if (!bracketed && steps.size() > 2 && Among(kFlatMaps, steps.back()) && !Among(kFlatMaps, path.substr(0, end))) {
      end = std::string_view::npos;
    }
    steps.push_back(bracketed ? path.substr(1, end - 1) : path.substr(0, end));
    path.remove_prefix(std::min(bracketed ? end + 1 : end, path.size()));
    if (steps.back().empty() || path == ".") return {};
    if (path.starts_with('.')) path.remove_prefix(1);
  }
  return steps;
}

// Copies a document, with a value put at the end of a path. Throws MalformedText if the path cannot be followed.
class Editor {
 public:
  using Steps = std::span<const std::string_view>;

  // Gives the manifest for the `template` of the workload at a position.
  using Opener = std::function<const Document*(std::size_t workload)>;

  Editor(const Document& old, const Document& value, Opener open = {})
      : old_(&old), value_(&value), open_(std::move(open)), edited_(old.file()) {}

  Document Edit(Steps steps) && {
    Write({}, kRootValue, steps);
    return std::move(edited_);
  }

 private:
  // Writes what takes the place of `old`, which is absent if the path has left the old document.
  void Write(std::string_view key, std::optional<ValueId> old, Steps steps) {
    if (old && old_->Type(*old) == ValueType::kNull) old.reset();
    if (steps.empty()) {
      edited_.AddCopy(key, *value_, kRootValue, kSettingLine);
    } else if (old && NamesTemplateFile(*old)) {
      WriteTemplate(*old, steps);
    } else if (old ? old_->Type(*old) == ValueType::kList : Among(kNamedLists, key)) {
      WriteList(key, old, steps);
    } else {
      WriteMap(key, old && old_->Type(*old) == ValueType::kMap ? old : std::nullopt, steps);
    }
  }

  [[nodiscard]] bool NamesTemplateFile(ValueId id) const {
    if (!open_ || old_->Type(id) != ValueType::kText || old_->Key(id) != "template") return false;
    const ValueId list = old_->Parent(old_->Parent(id));
    return old_->Type(list) == ValueType::kList && old_->Key(list) == "workloads" &&
           old_->Parent(old_->Parent(list)) == kRootValue;
  }

  // If the file cannot be read, its path stays.
  void WriteTemplate(ValueId path, Steps steps) {
    if (const Document* manifest = open_(old_->Position(old_->Parent(path)))) {
      edited_.AddCopy(old_->Key(path), Editor(*manifest, *value_).Edit(steps), kRootValue);
    } else {
      edited_.AddCopy(old_->Key(path), *old_, path);
    }
  }

  void WriteMap(std::string_view key, std::optional<ValueId> old, Steps steps) {
    const std::optional<ValueId> target = old ? old_->Find(*old, steps.front()) : std::nullopt;
    Open(key, old, ValueType::kMap);
    if (old) CopyMembers(*old, target, steps);
    if (!target) Write(steps.front(), std::nullopt, steps.subspan(1));
    edited_.Close();
  }

  void WriteList(std::string_view key, std::optional<ValueId> old, Steps steps) {
    const std::optional<ValueId> target = old ? FindEntry(*old, steps.front()) : std::nullopt;
    // In a list from a file, a new name is more likely a slip than a new entry.
    if (!target && old && old_->Line(*old) != kSettingLine) throw NoSuchEntry(*old, steps.front());
    Open(key, old, ValueType::kList);
    if (old) CopyMembers(*old, target, steps);
    if (!target) WriteNewEntry(steps);
    edited_.Close();
  }

  void WriteNewEntry(Steps steps) {
    edited_.Open({}, kSettingLine, ValueType::kMap);
    edited_.AddScalar("name", kSettingLine, ValueType::kText, steps.front());
    if (steps.size() > 1) {
      Write(steps[1], std::nullopt, steps.subspan(2));
    } else if (value_->Type(kRootValue) == ValueType::kMap) {
      for (const ValueId id : value_->MembersOf(kRootValue))
        edited_.AddCopy(value_->Key(id), *value_, id, kSettingLine);
    } else {
      throw MalformedText{.problem = "an entry must be a map", .fix = "set one of its fields, such as count"};
    }
    edited_.Close();
  }

  void Open(std::string_view key, std::optional<ValueId> old, ValueType type) {
    old ? edited_.OpenLike(key, *old_, *old) : edited_.Open(key, kSettingLine, type);
  }

  void CopyMembers(ValueId parent, std::optional<ValueId> target, Steps steps) {
    for (const ValueId member : old_->MembersOf(parent)) {
      if (member == target) {
        Write(old_->Key(member), member, steps.subspan(1));
      } else {
        edited_.AddCopy(old_->Key(member), *old_, member);
      }
    }
  }

  [[nodiscard]] std::string_view NameOf(ValueId entry) const {
    const std::optional<ValueId> name = old_->Find(entry, "name");
    return name ? old_->Text(*name) : "";
  }

  [[nodiscard]] std::optional<ValueId> FindEntry(ValueId list, std::string_view step) const {
    std::optional<ValueId> by_index;
    for (const ValueId entry : old_->MembersOf(list)) {
      if (NameOf(entry) == step) return entry;
      if (fmt::format_int(old_->Position(entry)).c_str() == step) by_index = entry;
    }
    return by_index;
  }

  [[nodiscard]] MalformedText NoSuchEntry(ValueId list, std::string_view step) const {
    std::vector<std::string_view> names;
    for (const ValueId entry : old_->MembersOf(list)) {
      if (!NameOf(entry).empty()) names.push_back(NameOf(entry));
    }
    return {.problem = fmt::format("{} has no entry {}", old_->Key(list), Quote(step)),
            .fix = names.empty() ? "give an entry's position, from 0, or set the whole list" : Suggest(step, names)};
  }

  const Document* old_;
  const Document* value_;
  Opener open_;
  Document edited_;
};

std::optional<Document> Apply(const Document& scenario, std::string_view setting, const TemplateOpener& open,
                              Diagnostics& diagnostics) {
  const std::size_t equals = setting.find('=');
  const std::string_view path = setting.substr(0, equals);
  const Location place{.file = std::string(kSettingSource), .path = std::string(path)};
  const std::string from_root = path.starts_with("spec.") ? place.path : "spec." + place.path;
  const std::vector<std::string_view> steps = SplitPath(from_root);
  if (equals == std::string_view::npos || steps.empty()) {
    diagnostics.Error(place, "this is not PATH=VALUE", "write it as in pools.train.count=512");
    return std::nullopt;
  }
  const std::optional<Document> value = ParseDocument(setting.substr(equals + 1), place, diagnostics);
  if (!value) return std::nullopt;
  if (steps.size() > 2 && steps[1] == "controlPlane" &&
      QuietText(Field(scenario, diagnostics)["spec"]["controlPlane"]) == "ideal")
    diagnostics.Warn(place, "an ideal control plane has no settings, so this makes it real");
  try {
    const auto open_at = [&](std::size_t workload) {
      return open(Field(scenario, diagnostics)["spec"]["workloads"].Items().at(workload)["template"]);
    };
    return Editor(scenario, *value, open_at).Edit(steps);
  } catch (const MalformedText& malformed) {
    diagnostics.Error(place, malformed.problem, malformed.fix);
    return std::nullopt;
  }
}

}  // namespace

Document ApplySettings(Document scenario, std::span<const std::string> settings, const TemplateOpener& open,
                       Diagnostics& diagnostics) {
  for (const std::string& setting : settings) {
    if (std::optional<Document> edited = Apply(scenario, setting, open, diagnostics)) scenario = std::move(*edited);
  }
  return scenario;
}

}  // namespace fakefleet

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "scenarios/scenario/edits.h"
#include "scenarios/scenario/spec.h"

namespace fakefleet {
namespace {

std::string_view TextOr(const Field& field, std::string_view otherwise) {
  return field.IsText() ? field.Text().value_or("") : otherwise;
}

// Empty for an object that cannot be told from others of its kind.
std::string Identity(const Field& object, std::string_view implied_kind) {
  const std::string_view kind = TextOr(object["kind"], implied_kind);
  if (kind == "KubeSchedulerConfiguration") return std::string(kind);
  const Field metadata = object["metadata"];
  if (!metadata.IsMap() || !metadata["name"].IsText()) return "";
  return fmt::format("{}/{}/{}", kind, TextOr(metadata["namespace"], "default"), TextOr(metadata["name"], ""));
}

// {spec: FIELDS}
Document AsScenario(const Field& spec) {
  const Document fields = spec.Copy();
  Document scenario(fields.file());
  scenario.Open({}, fields.Line(kRootValue), ValueType::kMap);
  scenario.AddCopy("spec", fields, kRootValue);
  scenario.Close();
  scenario.MarkAsOverlay();
  return scenario;
}

std::string_view NameOf(const Document& document, ValueId entry) {
  const std::optional<ValueId> name = document.Find(entry, "name");
  return name ? document.Text(*name) : "";
}

std::vector<ValueId> MembersOf(const Document& document, ValueId parent) {
  if (document.Type(parent) == ValueType::kMap) return document.DistinctMembers(parent);
  std::vector<ValueId> entries;
  for (const ValueId entry : document.MembersOf(parent)) entries.push_back(entry);
  return entries;
}

// What a member is matched by.
std::string_view LabelOf(const Document& document, ValueId member) {
  return document.Type(document.Parent(member)) == ValueType::kMap ? document.Key(member) : NameOf(document, member);
}

// Maps whose one key picks an alternative, or whose keys are together one distribution. Merging would mix two.
bool IsIndivisible(std::string_view key) {
  return key == "arrival" || key == "duration" || key == "estimate" || key == "gpus";
}

class Merger {
 public:
  Merger(const Document& base, const Document& overlay) : base_(&base), overlay_(&overlay), merged_(base.file()) {}

  Document Merge() && {
    Write({}, kRootValue, kRootValue);
    return std::move(merged_);
  }

 private:
  [[nodiscard]] bool CanMerge(std::string_view key, ValueId below, ValueId above) const {
    const ValueType type = overlay_->Type(above);
    if (type != base_->Type(below)) return false;
    if (type != ValueType::kList) return type == ValueType::kMap && !IsIndivisible(key);
    const std::vector<ValueId> entries = MembersOf(*overlay_, above);
    return !entries.empty() && std::ranges::none_of(entries, [&](ValueId id) { return NameOf(*overlay_, id).empty(); });
  }

  void Write(std::string_view key, ValueId below, ValueId above) {
    if (!CanMerge(key, below, above)) {
      merged_.AddCopy(key, *overlay_, above);
      return;
    }
    std::vector<ValueId> unused = MembersOf(*overlay_, above);
    merged_.OpenLike(key, *base_, below);
    for (const ValueId member : MembersOf(*base_, below)) {
      const auto match =
          std::ranges::find(unused, LabelOf(*base_, member), [&](ValueId id) { return LabelOf(*overlay_, id); });
      if (match == unused.end()) {
        merged_.AddCopy(base_->Key(member), *base_, member);
      } else {
        Write(base_->Key(member), member, *match);
        unused.erase(match);
      }
    }
    for (const ValueId member : unused) merged_.AddCopy(overlay_->Key(member), *overlay_, member);
    merged_.Close();
  }

  const Document* base_;
  const Document* overlay_;
  Document merged_;
};

}  // namespace

void Overlays::Read(const Field& object) {
  if (IsScenario(object) || (!object["kind"] && object["spec"])) {
    object.RefuseKeysBut({"apiVersion", "kind", "metadata", "spec"});
    if (object["spec"]) scenarios_.push_back(AsScenario(object["spec"]));
  } else if (!object["kind"] && !object["apiVersion"]) {
    scenarios_.push_back(AsScenario(object));
  } else {
    objects_.push_back(object.Copy());
    identities_.push_back(Identity(object, {}));
  }
}

Document Overlays::LayOver(Document scenario) const {
  for (const Document& overlay : scenarios_) scenario = Merger(scenario, overlay).Merge();
  return scenario;
}

bool Overlays::Replaces(const Field& object, std::string_view implied_kind) const {
  if (objects_.empty()) return false;
  const std::string identity = Identity(object, implied_kind);
  return !identity.empty() && std::ranges::find(identities_, identity) != identities_.end();
}

}  // namespace fakefleet

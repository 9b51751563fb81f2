#include "scenarios/scenario/edits.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "models/core/ascii.h"
#include "scenarios/document/digest.h"
#include "scenarios/document/paths.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

std::string CanonicalScalar(const Field& field) {
  const std::string text(field.Scalar().value_or(""));
  if (field.IsNumber()) {
    const std::optional<double> number = ascii::ParseDouble(text);
    return number ? fmt::to_string(*number) : text;
  }
  // A quoted number may be a label's value, where 12.1 is not 12.10.
  if (const auto time = ParseTime(text); time && text.back() > '9') return fmt::to_string(Seconds(*time));
  // Any text may be a path, and one path means other files in other folders.
  const std::string path = PathBeside(field.Locate().file, text);
  std::error_code ignored;
  return fmt::format("{:?}", !text.empty() && std::filesystem::exists(path, ignored) ? FileIdentity(path) : text);
}

std::string CanonicalText(const Field& field);

std::map<std::string, std::string> CanonicalEntries(const Field& map) {
  std::map<std::string, std::string> entries;
  for (const Field& entry : map.Entries()) {
    if (entry) entries[std::string(entry.Key())] = CanonicalText(entry);
  }
  return entries;
}

std::string Spelled(const std::map<std::string, std::string>& entries) {
  std::string text = "{";
  for (const auto& [key, value] : entries) text += fmt::format("{:?}:{},", key, value);
  return text + "}";
}

std::string CanonicalText(const Field& field) {
  if (field.IsMap()) return Spelled(CanonicalEntries(field));
  if (!field.IsList()) return CanonicalScalar(field);
  std::string text = "[";
  for (const Field& item : field.Items()) text += CanonicalText(item) + ",";
  return text + "]";
}

}  // namespace

void Edits::NoteReplaced(const Field& object) { replaced_.insert(CanonicalText(object)); }

std::string Edits::Fingerprint(const Field& scenario, std::span<const Document> objects) const {
  std::map<std::string, std::string> spec = CanonicalEntries(scenario["spec"]);
  for (const char* key : {"seed", "policy", "expect"}) spec.erase(key);
  // Stating a default changes nothing.
  spec.try_emplace("controlPlane", R"("real")");
  spec.try_emplace("warmup", "0");
  std::string text = Spelled(spec);
  for (const Document& object : objects) {
    const std::string added = CanonicalText(Field(object, scenario.diagnostics()));
    if (!replaced_.contains(added)) text += added;
  }
  Digest digest;
  digest.Add(text);
  return digest.Hexadecimal();
}

}  // namespace fakefleet

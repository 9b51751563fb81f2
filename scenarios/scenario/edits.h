#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/document/diagnostics.h"
#include "scenarios/document/document.h"
#include "scenarios/document/field.h"

// What a variant's files and --set make of the input.
namespace fakefleet {

// What overlays and settings made of an input, so that two ways of asking for the same thing can be told from two
// things. The order of keys, the spelling of a number or a time, and the way to a file play no part.
class Edits {
 public:
  // An object of the input, in whose place an overlay has its own.
  void NoteReplaced(const Field& object);

  // Of the edited Scenario and the overlays' other objects, without the seed, the policy and the expectations.
  [[nodiscard]] std::string Fingerprint(const Field& scenario, std::span<const Document> objects) const;

 private:
  std::set<std::string> replaced_;
};

// What a variant's files say about the input.
class Overlays {
 public:
  // A Scenario, a bare map of its fields, or any other object.
  void Read(const Field& object);

  // The Scenario object with the fields merged in. Maps merge key by key, and lists entry by entry if the overlay's
  // entries all have names. Anything else is replaced.
  [[nodiscard]] Document LayOver(Document scenario) const;

  // Whether one of objects() takes the place of this object of the input.
  [[nodiscard]] bool Replaces(const Field& object, std::string_view implied_kind) const;
  [[nodiscard]] const std::vector<Document>& objects() const { return objects_; }

 private:
  std::vector<Document> scenarios_, objects_;
  std::vector<std::string> identities_;  // Of objects_.
};

// The manifest in the file that a workload's `template` names, marked as an overlay so that its values keep their file.
// Null if there is none.
using TemplateOpener = std::function<const Document*(const Field& path)>;

// A Scenario object with each PATH=VALUE written under its `spec`, in order. One that cannot be is reported and
// skipped. A template that is a file comes to stand in the Scenario if a path leads into it.
Document ApplySettings(Document scenario, std::span<const std::string> settings, const TemplateOpener& open,
                       Diagnostics& diagnostics);

}  // namespace fakefleet

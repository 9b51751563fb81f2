#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/document/field.h"

namespace fakefleet {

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

}  // namespace fakefleet

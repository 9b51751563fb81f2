#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "scenarios/document/field.h"

namespace fakefleet {

// The forms that Kubernetes allows a name to take.
enum class NameForm : std::uint8_t {
  kDnsLabel,      // Namespaces and containers.
  kDnsSubdomain,  // Most objects.
  kQualified,     // Label keys and resources: an optional domain, a slash and a name.
  kLabelValue,
};

bool HasForm(std::string_view text, NameForm form);

// Whether `text` has the form. If not, reports an error at `where` that states the rule.
bool CheckForm(const Field& where, std::string_view text, NameForm form);

// The checked text of a field, which may be absent or empty.
std::string_view OptionalName(const Field& field, NameForm form);

// The same for a field that must be stated.
std::string_view RequiredName(const Field& parent, std::string_view key, NameForm form, std::string_view example);

// The names of one list's entries, such as the pools. Each becomes the start of the names of Kubernetes objects.
class EntryNames {
 public:
  // The entry's `name`, after reporting it if it is absent, unfit or taken.
  std::string Read(const Field& entry, std::string_view example);
  // For an entry that states no name: `wanted`, with a number after it if that is taken.
  std::string Invent(const std::string& wanted);

 private:
  std::set<std::string, std::less<>> taken_;
};

}  // namespace fakefleet

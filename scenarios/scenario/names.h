#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "scenarios/document/field.h"

namespace fakefleet {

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

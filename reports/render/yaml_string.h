#pragma once

#include <string>
#include <string_view>

namespace fakefleet {

// The text as a YAML scalar on one line. It is quoted unless it is certain that YAML 1.1, which kubectl reads, takes
// it for a string: `no`, `1.20` and `12:30` are not strings there.
std::string YamlString(std::string_view text);

}  // namespace fakefleet

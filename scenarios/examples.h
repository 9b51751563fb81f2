#pragma once

#include <span>
#include <string_view>

namespace fakefleet {

// A file of scenarios/examples/. Its summary is the comment on its first line.
struct Example {
  std::string_view name, summary, text;
};

// In order of name.
std::span<const Example> Examples();

}  // namespace fakefleet

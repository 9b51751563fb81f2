#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace fakefleet::fuzz {

inline std::vector<std::string_view> Lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

}  // namespace fakefleet::fuzz

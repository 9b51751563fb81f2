#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "scenarios/document/diagnostics.h"

namespace fakefleet {

// The names of an input's objects, to find those that are taken twice. A dump has very many, so they are packed.
class ClaimedNames {
 public:
  // If the name is taken, gives the file and line of its first claim.
  std::optional<Location> Claim(std::string_view kind, std::string_view name, const Location& place);

 private:
  struct Place {
    std::uint32_t file;
    int line;
  };

  std::vector<std::string> files_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, Place> places_{&memory_};  // By "KIND NAME".
};

}  // namespace fakefleet

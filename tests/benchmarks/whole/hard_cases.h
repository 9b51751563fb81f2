#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fakefleet {

// A shape of work that could hide a cliff. `scenario` writes it at size 1 or 10.
struct HardCase {
  std::string name, at_full_size;
  std::function<std::string(int size)> scenario;
};

std::vector<HardCase> HardCases();

}  // namespace fakefleet

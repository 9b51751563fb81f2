#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fakefleet {

struct DumpCase {
  std::string name;
  std::function<void(std::string_view name)> report;  // Measures, and prints a line. Throws if the program fails.
};

// Reading a large cluster's dump, `explain` and `run` on it, and `report` on a large run.
std::vector<DumpCase> DumpCases();

}  // namespace fakefleet

#pragma once

#include <functional>
#include <string>

namespace fakefleet {

// Measures reading a large cluster's dump, `explain` on it, and `report` on a large run.
void ReportDumpCases(const std::function<bool(const std::string&)>& is_wanted);

}  // namespace fakefleet

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/scenario.h"

namespace fakefleet {

// Warnings for a run whose policy does not read the queues of its input.
std::vector<std::string> IgnoredQueues(const Scenario& scenario, std::string_view policy);

}  // namespace fakefleet

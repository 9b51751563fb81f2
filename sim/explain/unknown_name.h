#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/scenario/scenario.h"

namespace fakefleet {

// The number that follows `stem` and a dash in `name`, or else the one that `name` ends in, or else 0.
std::uint64_t NumberIn(std::string_view name, const std::string& stem = "/");

// What to tell someone who asks about a pod or job, NAMESPACE/NAME, that a run of the scenario never saw.
std::string DescribeUnknownPod(const Scenario& scenario, std::string_view pod);
std::string DescribeUnknownJob(const Scenario& scenario, std::string_view job);

}  // namespace fakefleet

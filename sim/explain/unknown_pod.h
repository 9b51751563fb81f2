#pragma once

#include <string>
#include <string_view>

#include "models/scenario/scenario.h"

namespace fakefleet {

// What to tell someone who asks about a pod or job, NAMESPACE/NAME, that a run of the scenario never saw.
std::string DescribeUnknownPod(const Scenario& scenario, std::string_view pod);
std::string DescribeUnknownJob(const Scenario& scenario, std::string_view job);

}  // namespace fakefleet

#pragma once

#include <string>
#include <string_view>

#include "models/scenario/scenario.h"

namespace fakefleet {

// What to tell someone who asks about a pod, NAMESPACE/NAME, that a run of the scenario never saw.
std::string DescribeUnknownPod(const Scenario& scenario, std::string_view pod);

}  // namespace fakefleet

#pragma once

#include <nlohmann/json.hpp>

#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"

namespace fakefleet {

// Puts into a pod's spec, as it was written, the defaults of LimitRanges and the tolerations of admission plugins.
void AddWhatAdmissionAdds(const Scenario& scenario, const PodSnapshot& pod, nlohmann::json& spec);

}  // namespace fakefleet

#pragma once

#include <span>

#include "models/scenario/workload.h"

namespace fakefleet {

// Sets the `adoption` of the dumped pods of `owner`: the role and replica that a pod's name or labels state, or else
// the lowest free one. A pod for which a training job has no seat stays bare.
void SeatPods(Workload& owner, std::span<Workload* const> pods);

}  // namespace fakefleet

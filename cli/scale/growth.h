#pragma once

#include "models/scenario/trace.h"
#include "models/scenario/workload.h"

namespace fakefleet {

// Whether the workload is stated as a share of the cluster's GPUs.
inline bool GrowsWithCluster(const Workload& workload) {
  return workload.trace ? workload.trace->saturate.has_value() : std::holds_alternative<LoadArrival>(workload.arrival);
}

}  // namespace fakefleet

#pragma once

#include "sim/cluster/catalog.h"

namespace fakefleet {

// How long a job of a workload with FixedWork is expected to take before it is placed: with free communication, and at
// the mean speed of the GPUs that it could get.
Duration ExpectedDuration(const JobSeries& series, const Catalog& catalog, const Cluster& cluster);

}  // namespace fakefleet

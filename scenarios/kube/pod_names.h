#pragma once

#include <span>

#include "scenarios/kube/listing.h"

namespace fakefleet {

// Controllers of different kinds may share a name, and would then number their pods alike. A StatefulSet keeps NAME-i,
// which is its pods' real name; failing that, the first does. The others' pods become NAME-KIND-i. Call before
// adoption.
void SeparatePodNames(std::span<WorkloadNote> workloads);

}  // namespace fakefleet

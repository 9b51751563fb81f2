#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

// An MPIJob of any version, as the pods that mpi-operator makes of it: the workers, then the launcher. The operator's
// flags must be in the inventory by now.
ManifestWorkload ReadMpiJob(const Field& object, const WorkloadContext& context, Inventory& inventory);

}  // namespace fakefleet

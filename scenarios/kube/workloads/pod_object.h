#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

// A Pod, with what a live dump says has happened to it, as a workload of one job.
ManifestWorkload ReadPod(const Field& object, const WorkloadContext& context, Inventory& inventory);

}  // namespace fakefleet

#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

ManifestWorkload ReadJob(const Field& object, const WorkloadContext& context, Inventory& inventory);
ManifestWorkload ReadJobSet(const Field& object, const WorkloadContext& context, Inventory& inventory);

}  // namespace fakefleet

#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

ManifestWorkload ReadVolcanoJob(const Field& object, const WorkloadContext& context, Inventory& inventory);

}  // namespace fakefleet

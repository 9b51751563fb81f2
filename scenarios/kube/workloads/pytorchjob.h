#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

ManifestWorkload ReadPyTorchJob(const Field& object, const WorkloadContext& context, Inventory& inventory);

}  // namespace fakefleet

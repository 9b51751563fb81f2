#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

ManifestWorkload ReadDeployment(const Field& object, const WorkloadContext& context, Inventory& inventory);
ManifestWorkload ReadReplicaSet(const Field& object, const WorkloadContext& context, Inventory& inventory);
ManifestWorkload ReadReplicationController(const Field& object, const WorkloadContext& context, Inventory& inventory);
ManifestWorkload ReadStatefulSet(const Field& object, const WorkloadContext& context, Inventory& inventory);
ManifestWorkload ReadDaemonSet(const Field& object, const WorkloadContext& context, Inventory& inventory);

}  // namespace fakefleet

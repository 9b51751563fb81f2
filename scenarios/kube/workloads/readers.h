#pragma once

#include "scenarios/kube/workloads/builder.h"

// The reader of each kind of workload. kinds.cc says which objects each is given.
namespace fakefleet {

// With what a live dump says has happened to it.
ManifestWorkload ReadPod(WorkloadBuilder& builder);
ManifestWorkload ReadDeployment(WorkloadBuilder& builder);
ManifestWorkload ReadReplicaSet(WorkloadBuilder& builder);
ManifestWorkload ReadReplicationController(WorkloadBuilder& builder);
ManifestWorkload ReadStatefulSet(WorkloadBuilder& builder);
ManifestWorkload ReadDaemonSet(WorkloadBuilder& builder);
ManifestWorkload ReadJob(WorkloadBuilder& builder);
ManifestWorkload ReadJobSet(WorkloadBuilder& builder);
ManifestWorkload ReadPyTorchJob(WorkloadBuilder& builder);
ManifestWorkload ReadVolcanoJob(WorkloadBuilder& builder);
// Of any version, as the pods that mpi-operator makes of it. The operator's flags must be in the inventory by now.
ManifestWorkload ReadMpiJob(WorkloadBuilder& builder);

}  // namespace fakefleet

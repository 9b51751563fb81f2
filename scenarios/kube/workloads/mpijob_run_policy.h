#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/workloads/mpijob_pods.h"

namespace fakefleet {

// Reads spec.runPolicy of an MPIJob after v1alpha1, and the fields that the older versions have directly in their spec.
// The job has its roles by now.
void ReadMpiRunPolicy(const Field& spec, MpiVersion version, JobTemplate& job);

}  // namespace fakefleet

#pragma once

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/mpijob_operator.h"
#include "scenarios/kube/workloads/mpijob_pods.h"

namespace fakefleet {

// The spec of v1alpha1, which has one template and works out its workers from a total.
JobTemplate ReadMpiJobV1alpha1(const Field& spec, const MpiOperator& flags, const MpiRoles& roles);

}  // namespace fakefleet

#pragma once

#include <optional>

#include "fake_devices/kubelet/admission.h"
#include "sim/cluster/cluster.h"

namespace fakefleet {

// The kubelet's own check of resources, node affinity, ports and NoExecute taints, for a pod that skipped the scheduler
// and is already booked on its node. Returns the refusal, if there is one.
std::optional<Admission> CheckGeneralFit(const Cluster& cluster, PodId id, const PodTemplate& written);

}  // namespace fakefleet

#pragma once

#include <optional>

#include "fake_devices/kubelet/admission.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {

// The filters that the kubelet repeats, for a pod that skipped the scheduler and is already booked on its node. Returns
// the refusal, if there is one.
std::optional<Admission> CheckGeneralFit(const Cluster& cluster, const PluginRegistry& registry, PodId id,
                                         const PodTemplate& written);

}  // namespace fakefleet

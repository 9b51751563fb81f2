#pragma once

#include <span>

#include "fake_devices/kubelet/admission.h"
#include "fake_devices/kubelet/device_table.h"
#include "models/hardware/hardware.h"

namespace fakefleet {

// The kubelet's part of admission: the pod gets its devices or is refused. Resources without devices are passed over.
// `pinned` is as for Machine::Admit. With more than kMostNumaNodes, the policy is taken as none.
Admission AllocateDevices(const DeviceTable& table, const KubeletConfig& config, const AdmissionRequest& request,
                          const DeviceBits& in_use, std::span<const DeviceId> pinned);

}  // namespace fakefleet

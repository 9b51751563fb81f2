#pragma once

#include <cstdint>
#include <span>

#include "fake_devices/kubelet/admission.h"
#include "fake_devices/kubelet/device_table.h"
#include "models/hardware/hardware.h"

namespace fakefleet {

// The kubelet's part of admission: the pod gets its devices or is refused. Resources without devices are passed over.
// `cards` is as for Machine::Admit. With more than kMostNumaNodes, the policy is taken as none.
Admission AllocateDevices(const DeviceTable& table, const KubeletConfig& config, const DeviceRequest& request,
                          const DeviceBits& in_use, std::span<const std::uint16_t> cards);

}  // namespace fakefleet

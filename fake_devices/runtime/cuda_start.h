#pragma once

#include <string_view>

#include "fake_devices/kubelet/admission.h"
#include "models/hardware/hardware.h"

namespace fakefleet {

// What becomes of an admitted pod that holds an NVIDIA device. What is unknown does not stop it: a null `runtime`, an
// empty `driver`, or a request that states no CUDA version.
Admission StartCuda(Admission admitted, const AdmissionRequest& request, const ContainerRuntime* runtime,
                    std::string_view driver);

// What becomes of a container on a card that has had a fatal XID.
Admission CrashOnDeadCard(Admission admitted);

}  // namespace fakefleet

#pragma once

#include <optional>

#include "fake_devices/kubelet/admission.h"
#include "models/kube/pod.h"

namespace fakefleet {

// Why the pod gets no sandbox on any node, if one of its networks cannot be attached.
std::optional<Admission> AttachmentFailure(const PodTemplate& pod);

// How Open MPI's launcher exits, if it has more ranks than slots.
std::optional<Admission> LaunchFailure(const MpiLaunch& launch);

AdmissionRequest AdmissionRequestOf(const PodTemplate& pod);

}  // namespace fakefleet

#pragma once

#include "models/kube/pod.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Reads the annotations by which KAI and Alibaba's Open-Gpu-Share ask for a part of a card. Such pods request no
// nvidia.com/gpu, so the request is added to the first app container. The pod's containers must have been read.
void ReadGpuFraction(const Field& metadata, PodTemplate& pod);

}  // namespace fakefleet

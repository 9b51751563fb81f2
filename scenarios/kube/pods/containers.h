#pragma once

#include <vector>

#include "models/kube/pod.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The initContainers and then the containers of a pod's `spec`, with their requests and host ports filled in.
std::vector<Container> ReadContainers(const Field& spec);

// spec.resources, with its requests filled in. The pod's containers must have been read.
void ReadPodLevelResources(const Field& field, PodTemplate& pod);

// Requests, limits or overhead: only the resources that a container can ask for.
Resources ReadContainerResources(const Field& field);

// Reads the annotations by which KAI and Alibaba's Open-Gpu-Share ask for a part of a card. Such pods request no
// nvidia.com/gpu, so the request is added to the first app container. The pod's containers must have been read.
void ReadGpuFraction(const Field& metadata, PodTemplate& pod);

}  // namespace fakefleet

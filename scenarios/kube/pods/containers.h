#pragma once

#include <vector>

#include "models/kube/pod.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The initContainers and then the containers of a pod's `spec`, with their requests and host ports filled in.
std::vector<Container> ReadContainers(const Field& spec);

// Requests, limits or overhead: only the resources that a container can ask for.
Resources ReadContainerResources(const Field& field);

}  // namespace fakefleet

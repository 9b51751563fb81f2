#pragma once

#include "models/kube/node.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// What the scheduler can see of a Node object.
NodeTemplate ReadNode(const Field& object);

// The labels and the resources of a Node or of a pool's nodes.
Labels ReadNodeLabels(const Field& field);
Resources ReadNodeResources(const Field& field);

}  // namespace fakefleet

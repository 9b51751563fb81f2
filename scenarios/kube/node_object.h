#pragma once

#include "models/kube/node.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// What the scheduler can see of a Node object.
NodeTemplate ReadNode(const Field& object);

}  // namespace fakefleet

#pragma once

#include "fake_devices/nvidia/node_view.h"
#include "models/kube/labels.h"

namespace fakefleet {

// The labels of GPU Feature Discovery. For an unknown product, those that do not depend on the model.
Labels GfdLabels(const NvidiaNodeView& node);

}  // namespace fakefleet

#pragma once

#include <memory>

#include "fake_devices/nvidia/node_view.h"
#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/plugin.h"

namespace fakefleet {

// Adds a plugin for each resource that NVIDIA's device plugin would serve, or its complaint if it would not start.
// Requires a configuration that parses: at least 2 replicas of whatever is shared.
void AddDevicePlugins(const NvidiaNodeView& node, const std::shared_ptr<const PcieTree>& tree, Offer& offer);

}  // namespace fakefleet

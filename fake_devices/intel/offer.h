#pragma once

#include <string>
#include <vector>

#include "fake_devices/plugin.h"
#include "models/hardware/intel.h"
#include "models/kube/pod.h"

namespace fakefleet {

// The cards with the flags of the deployment that reaches the node, or with a fault if there are some and none does.
IntelGpus AsDeployedOn(const NodeTemplate& node, IntelGpus gpus, std::vector<std::string>& complaints);

// What Intel's device plugin and its labeler add to a node.
Offer OfferIntel(const IntelGpus& gpus);

// The cards on which GPU Aware Scheduling fits containers, in its order. Empty unless the resource manager runs.
std::vector<std::string> ManagedCards(const IntelGpus& gpus);

// The rule of GPU Aware Scheduling: a container's amounts must fit on single cards, and not merely in the node's
// totals. Every card has an equal part of the totals.
BookableDevice IntelBookableCard(const std::string& card, std::int64_t cards, const NodeTemplate& node,
                                 const IdVector<DeviceId, Device>& devices);
// One for each app container that asks for i915 or xe, in their order.
std::vector<DeviceRequest> IntelDeviceRequests(const PodTemplate& pod);

}  // namespace fakefleet

#pragma once

#include <string>
#include <vector>

#include "fake_devices/plugin.h"
#include "models/hardware/intel.h"

namespace fakefleet {

// What Intel's device plugin, its labeler and its NFD rules add to a node.
Offer OfferIntel(const IntelGpus& gpus);

// The cards on which GPU Aware Scheduling fits containers, in its order. Empty unless the resource manager runs.
std::vector<std::string> ManagedCards(const IntelGpus& gpus);

}  // namespace fakefleet

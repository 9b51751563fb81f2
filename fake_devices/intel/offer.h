#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "fake_devices/vendor.h"
#include "models/hardware/intel.h"

namespace fakefleet {

inline constexpr std::string_view kIntelMillicores = "gpu.intel.com/millicores";
// What the resource manager adds to the count of i915 or xe.
inline constexpr auto kIntelAmounts =
    std::to_array<std::string_view>({kIntelMillicores, "gpu.intel.com/memory.max", "gpu.intel.com/tiles"});

const Vendor& IntelVendor();

// What Intel's device plugin and its labeler add to a node.
Offer OfferIntel(const IntelGpus& gpus);

// As Vendor::Infer.
void InferIntel(std::vector<StatedCount>& all, const NodeTemplate& node, InferredDevices& into);

// The cards that Intel's NFD rules count on the PCI bus, with their class and device ID if the labels give them.
std::vector<IntelCard> IntelCardsOnBus(const Labels& labels);

// How many of those cards the plugin offers as `shares`, or `shares` if the labels count none.
std::int64_t IntelCardsBehind(std::int64_t shares, const Labels& labels);

}  // namespace fakefleet

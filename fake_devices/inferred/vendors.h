#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "fake_devices/inferred/counts.h"

namespace fakefleet {

// A larger count is an amount, such as bytes of memory, rather than a number of things.
inline constexpr std::int64_t kMostDevices = 4096;

// Nothing unless the text starts with a number from 1 to kMostDevices.
std::optional<std::int64_t> LeadingCount(std::optional<std::string_view> text);

// Each adds the devices of one vendor's GPU resources, in the order of `counts`, and its cards.
void InferNvidia(std::span<const StatedCount> counts, const Labels& labels, std::int64_t first_card,
                 InferredDevices& into);
void InferIntel(std::span<const StatedCount> counts, const NodeTemplate& node, std::int64_t first_card,
                InferredDevices& into);

}  // namespace fakefleet

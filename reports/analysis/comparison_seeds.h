#pragma once

#include <span>

#include "reports/store/reader.h"

namespace fakefleet {

// Whether runs of one scenario under different seeds got jobs of the same sizes at the same times, asking for the same
// GPU time, and met no random fault. Then the seed changed only tie-breaks. Requires at least one run.
bool HaveSameJobsAndFaults(const StoreReader& store, std::span<const StoredRun* const> runs);

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/core/amount.h"
#include "models/core/random.h"

namespace fakefleet {

// The workload of the packing experiment in Weng et al., "Beware of Fragmentation": the positions in `demands` of the
// jobs that arrive, in order. Each is there once at most, unless all are: then repeats follow, until the jobs ask for
// about `target`. Some demand must be above zero.
std::vector<std::uint32_t> DrawSaturation(std::span<const GpuShare> demands, GpuShare target, RandomStream random);

}  // namespace fakefleet

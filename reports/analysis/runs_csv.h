#pragma once

#include <span>
#include <string>

#include "reports/store/reader.h"

namespace fakefleet {

// A row for each run: its id, scenario, policy and arm, a column for each varied path, its seed, and every metric,
// unrounded. What a run lacks is an empty cell.
std::string RunsCsv(std::span<const StoredRun> runs);

}  // namespace fakefleet

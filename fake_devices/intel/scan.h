#pragma once

#include <string>

#include "models/hardware/intel.h"

namespace fakefleet {

// The Intel cards in PREFIX/sys and PREFIX/dev, fake or real, with the plugin's default flags. It only reads.
IntelGpus ScanIntel(const std::string& prefix);

}  // namespace fakefleet

#pragma once

#include <vector>

#include "models/hardware/network.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A pool's `nics`.
std::vector<Nic> ReadNics(const Field& field);

// Each plugin's config.json, as a map or as a string of JSON. Values that the plugin would refuse are kept, so that it
// can refuse them on the node.
RdmaSharedConfig ReadRdmaSharedConfig(const Field& field);
SriovConfig ReadSriovConfig(const Field& field);

}  // namespace fakefleet

#pragma once

#include "models/throughput/network_spec.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A Scenario's `network`.
NetworkSpec ReadNetworkSpec(const Field& network);

}  // namespace fakefleet

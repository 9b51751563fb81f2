#pragma once

#include <cstdint>

#include "models/scenario/scenario.h"

namespace fakefleet {

// Many kinds of pod, with every kind of constraint, on anything from one node to several hundred.
Scenario VariedScenario(std::uint64_t seed);

// A few plain kinds of pod in long bursts on a large cluster: score trees are built, and dropped between bursts.
Scenario BusyScenario(std::uint64_t seed);

// Bursts and streams of pods that all spread, attract or repel, while nodes fail and change zone: bitmap indexes are
// built, outdated and built again.
Scenario NeighbourlyScenario(std::uint64_t seed);

}  // namespace fakefleet

#pragma once

#include "models/scenario/scenario.h"

namespace fakefleet::fuzz {

// Simulates the first few jobs for a few steps, with every decision and the books verified. A scenario with large
// pools or jobs is not run. Throws ScenarioError if the engine refuses it.
void RunBriefly(Scenario scenario);

}  // namespace fakefleet::fuzz

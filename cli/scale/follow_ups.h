#pragma once

#include <vector>

#include "cli/scale/grid.h"

// What a scaling sweep runs after its grid. Both depend only on the runs so far, so a resumed sweep takes the same
// steps, and both give nothing once there is no more to learn.
namespace fakefleet {

// For each curve, a size between the knee and the next one, unless they are close.
std::vector<SweepCase> SizesToRefine(const Scaling& scaling, const ScaleGrid& grid, const SweepInput& input);

// The points whose limit the findings name, each with the setting that binds raised, until something else binds.
std::vector<SweepCase> RelaxedReruns(const Scaling& scaling, const ScaleGrid& grid);

}  // namespace fakefleet

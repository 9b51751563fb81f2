#pragma once

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Holds the sums over a whole scenario, which must be without other mistakes, to the limits. What is past one is
// reported in the Scenario's `spec` if it comes from there, and else at `inputs`.
void CheckSize(const Scenario& scenario, const Field& spec, const Location& inputs);

}  // namespace fakefleet

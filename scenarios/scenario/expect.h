#pragma once

#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A Scenario's `expect`.
std::vector<Expectation> ReadExpectations(const Field& expect);

}  // namespace fakefleet

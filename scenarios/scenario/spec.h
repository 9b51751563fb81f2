#pragma once

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/scenario/pools.h"

namespace fakefleet {

inline constexpr std::string_view kScenarioApiVersion = "fakefleet/v1";

// Whether the object is meant as a Scenario, even if its kind or its version is wrong.
bool IsScenario(const Field& object);

// The object that an input with no Scenario stands for.
Document EmptyScenario();

// All of a Scenario object but `include`, `workloads` and `events`, which need other files.
Scenario ReadScenario(const Field& object, const PoolContext& context);

}  // namespace fakefleet

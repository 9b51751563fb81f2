#pragma once

#include <memory>

#include "models/scenario/volcano_config.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// The scenario's configuration of Volcano's scheduler, or else the stock one.
VolcanoScheduler VolcanoSchedulerOf(const Scenario& scenario);

// Volcano's actions: gangs, in queues that share the cluster by weight.
std::unique_ptr<Discipline> MakeVolcano(const PolicyContext& context, Placement& placement);

// The sum of Volcano's binpack and nodeorder scores.
std::unique_ptr<Placement> MakeVolcanoPlacement(const PolicyContext& context);

}  // namespace fakefleet

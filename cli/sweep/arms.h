#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/sweep/cases.h"

// The forms of an input that a sweep sets side by side. Both throw UsageError.
namespace fakefleet {

// The unchanged input, named `baseline`, and then one for each --variant.
std::vector<SweepCase> Variants(const Arguments& arguments);

// Each of `inputs` under every policy, or as it is if there are none; numbered, and each with a name of its own.
std::vector<SweepCase> UnderPolicies(const std::vector<SweepCase>& inputs, const std::vector<std::string>& policies);

}  // namespace fakefleet

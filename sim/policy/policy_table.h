#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sim/policy/policy.h"

namespace fakefleet {

struct Policy {
  std::string name;
  std::unique_ptr<Placement> placement;
  std::unique_ptr<Discipline> discipline;
  std::string warning;  // If the scenario has extenders that it does not ask.
};

// An empty name gives the default. Throws ScenarioError for an unknown one.
Policy MakePolicy(std::string_view name, const PolicyContext& context);

}  // namespace fakefleet

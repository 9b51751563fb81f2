#pragma once

#include <span>
#include <string>

#include "models/scenario/scenario.h"
#include "scenarios/document/diagnostics.h"

namespace fakefleet {

// A use of a class of priority that the input lacks.
struct MissingClass {
  Location place;
  std::string problem, fix;
  // A written manifest leaves the value open, and there is work of another class to be ranked against.
  bool is_contested = false;
};

// Each is a guess if priorities could decide: it is contested, and not every pod is sure to find room. The others are
// doubts. `scenario` must be complete.
void ReportMissingClasses(std::span<const MissingClass> missing, const Scenario& scenario, Diagnostics& diagnostics);

}  // namespace fakefleet

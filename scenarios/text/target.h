#pragma once

#include <string>
#include <string_view>

#include "models/scenario/target.h"

namespace fakefleet {

// Whoever catches it knows where the text came from.
struct BadTarget {
  std::string problem, fix;
};

// Both throw BadTarget.
Target ParseTarget(std::string_view text);
Tolerance ParseTolerance(std::string_view text);

}  // namespace fakefleet

#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace fakefleet {

// fakefleet(1), in roff. It holds no date and no path, so that every build of a version gives the same page.
std::string ManualPage(std::span<const Command> commands);

}  // namespace fakefleet

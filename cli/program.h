#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace fakefleet {

// Does what the command line says, starting with the program's name. Every failure becomes a message and a status.
ExitStatus RunProgram(const std::vector<std::string>& words, const Console& console);

}  // namespace fakefleet

#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace fakefleet {

std::string ProgramHelp(std::span<const Command> commands);
std::string CommandHelp(const Command& command);

}  // namespace fakefleet

#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace fakefleet {

// Reads a command line whose first two words are the program and the command, or throws UsageError. Every command also
// takes --help. A flag must be spelt in full, so that adding one never breaks a script.
Arguments Parse(const Command& command, const std::vector<std::string>& words);

}  // namespace fakefleet

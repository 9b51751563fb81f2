#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "reports/files/waiting.h"

// What the commands that use a database have in common.
namespace fakefleet {

// By --db and --no-db.
std::optional<std::string> ChosenDatabase(const Arguments& arguments);

// A wait for another process is announced on the console, which must outlive them, and ends at Ctrl-C.
WaitHooks ConsoleWaitHooks(const Console& console);

}  // namespace fakefleet

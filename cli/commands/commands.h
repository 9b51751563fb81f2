#pragma once

#include <string_view>
#include <vector>

#include "cli/command.h"

namespace fakefleet {

// One file each.
Command RunCommand();
Command ReportCommand();
Command ScaleCommand();
Command CapacityCommand();
Command DiagnoseCommand();
Command ExplainCommand();
Command CompareCommand();
Command RenderCommand();
Command ValidateCommand();
Command CalibrateCommand();
Command ExampleCommand();
Command DevicesCommand();
Command PoliciesCommand();
Command PresetsCommand();
Command MergeCommand();
Command CompletionCommand();
Command HelpCommand();

// In the order in which help lists them.
std::vector<Command> AllCommands();

// Throws a UsageError that names the nearest if there is none of that name.
Command FindCommand(std::string_view name);

}  // namespace fakefleet

#include "cli/commands/commands.h"

#include <fmt/format.h>

namespace fakefleet {

std::vector<Command> AllCommands() {
  return {RunCommand(),        MergeCommand(),   ScaleCommand(),   CapacityCommand(), DiagnoseCommand(),
          ExplainCommand(),    CompareCommand(), ReportCommand(),  RenderCommand(),   ValidateCommand(),
          CalibrateCommand(),  ExampleCommand(), DevicesCommand(), PoliciesCommand(), PresetsCommand(),
          CompletionCommand(), HelpCommand()};
}

Command FindCommand(std::string_view name) {
  std::vector<std::string_view> known{"--help", "--version"};
  for (const Command& command : AllCommands()) {
    if (command.name == name) return command;
    known.push_back(command.name);
  }
  const std::string_view otherwise =
      name.starts_with('-') ? "flags go after the command" : "'fakefleet --help' lists the commands";
  throw UsageError(fmt::format("unknown command '{}'; {}", name, Hint(name, known, otherwise)));
}

}  // namespace fakefleet

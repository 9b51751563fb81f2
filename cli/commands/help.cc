#include "cli/help.h"

#include "cli/commands/commands.h"

namespace fakefleet {
namespace {

ExitStatus Help(const Arguments& arguments, const Console& console) {
  if (arguments.Has("man")) {
    if (!arguments.operands.empty()) throw UsageError("the manual page covers every command; leave the name out");
    console.Print(ManualPage(AllCommands()));
    return ExitStatus::kDone;
  }
  if (arguments.operands.size() > 1) throw UsageError("help takes one command at a time");
  console.Print(arguments.operands.empty() ? ProgramHelp(AllCommands())
                                           : CommandHelp(FindCommand(arguments.operands.front())));
  return ExitStatus::kDone;
}

}  // namespace

Command HelpCommand() {
  return {.name = "help",
          .operands = "[COMMAND]",
          .summary = "Show a command's flags and more examples",
          .description = "Lists the commands, or describes one.",
          .flags = {{.name = "man", .help = "Print the manual page, in roff."}},
          .examples = {{.purpose = "See what explain can do", .line = "fakefleet help explain"},
                       {.purpose = "Read the manual page without installing it",
                        .line = "fakefleet help --man | man -l -"}},
          .run = Help};
}

}  // namespace fakefleet

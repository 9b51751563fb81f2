#include "cli/completion/completion.h"

#include <fmt/format.h>

#include "cli/commands/commands.h"

namespace fakefleet {
namespace {

std::string_view ScriptFor(const std::vector<std::string>& operands) {
  if (operands.size() != 1) throw UsageError("completion takes one shell: bash, zsh or fish");
  for (const Shell& shell : Shells()) {
    if (shell.name == operands.front()) return shell.script;
  }
  throw UsageError(fmt::format("there is no completion for '{}'; use bash, zsh or fish", operands.front()));
}

std::string AnswerTo(std::span<const std::string> words) {
  if (words.empty()) throw UsageError("--suggest needs the words so far: fakefleet completion --suggest -- run --pol");
  return AnswerForShell(Suggest(AllCommands(), words.first(words.size() - 1), words.back()));
}

ExitStatus Complete(const Arguments& arguments, const Console& console) {
  if (arguments.Has("suggest")) {
    console.Print(AnswerTo(arguments.operands));
  } else {
    console.Print(ScriptFor(arguments.operands));
  }
  return ExitStatus::kDone;
}

}  // namespace

Command CompletionCommand() {
  return {.name = "completion",
          .operands = "bash|zsh|fish",
          .summary = "Print a shell's script for Tab completion",
          .description =
              "Prints a script that completes commands, flags, their choices, policies, example names and files. An "
              "installation has these scripts in place already.",
          .flags = {{.name = "suggest",
                     .help = "For the scripts: take a command line after --, and list what its last word can become."}},
          .examples = {{.purpose = "Turn it on in this bash", .line = "source <(fakefleet completion bash)"}},
          .run = Complete};
}

}  // namespace fakefleet

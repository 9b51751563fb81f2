#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "scenarios/examples.h"

namespace fakefleet {
namespace {

std::string_view ExampleText(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Example& example : Examples()) {
    if (example.name == name) return example.text;
    known.push_back(example.name);
  }
  throw UsageError(
      fmt::format("no example is named '{}'; {}", name, Hint(name, known, "'fakefleet example' lists them")));
}

ExitStatus ShowExample(const Arguments& arguments, const Console& console) {
  if (arguments.operands.size() > 1) throw UsageError("example takes one name at a time");
  if (!arguments.operands.empty()) {
    console.Print(ExampleText(arguments.operands.front()));
    return ExitStatus::kDone;
  }
  Table table({{}, {}});
  for (const Example& example : Examples()) table.Add({std::string(example.name), std::string(example.summary)});
  console.Print(table.Format());
  // Standard output stays one line for each example, for scripts.
  if (console.err_is_terminal) {
    console.Complain("");
    console.Complain(fmt::format("To run one: {0} example NAME | {0} run -", ShellQuote(arguments.words.front())));
  }
  return ExitStatus::kDone;
}

}  // namespace

Command ExampleCommand() {
  return {.name = "example",
          .operands = "[NAME]",
          .summary = "List the built-in scenarios, or print one",
          .description = "Lists the built-in scenarios. With a name, prints that one; it runs as it is.",
          .examples = {{.purpose = "Run one", .line = "fakefleet example training-week | fakefleet run -"},
                       {.purpose = "Start a scenario of your own",
                        .line = "fakefleet example training-week > scenario.yaml"}},
          .run = ShowExample};
}

}  // namespace fakefleet

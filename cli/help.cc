#include "cli/help.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/text/table.h"
#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

std::string Spelling(const Flag& flag) {
  return fmt::format("{}--{} {}", flag.letter == 0 ? "" : fmt::format("-{}, ", flag.letter), flag.name, flag.value);
}

std::string FlagSection(std::span<const Flag> flags) {
  if (flags.empty()) return "";
  std::size_t width = 0;
  for (const Flag& flag : flags) width = std::max(width, Spelling(flag).size());
  std::string text = "\nFlags:\n";
  for (const Flag& flag : flags) text += Paragraph(fmt::format("  {:<{}}   ", Spelling(flag), width), flag.help);
  return text;
}

}  // namespace

std::string Synopsis(const Command& command) {
  return fmt::format("fakefleet {}{}{}{}", command.name, command.operands.empty() ? "" : " ", command.operands,
                     command.flags.empty() ? "" : " [FLAGS]");
}

std::string ProgramHelp(std::span<const Command> commands) {
  Table table({{}, {}});
  for (const Command& command : commands) {
    table.Add({std::string(command.name), std::string(command.summary)});
    table.Add({"", fmt::format("  $ {}", command.examples.front().line)});
  }
  return fmt::format(
      "fakefleet simulates GPU clusters on Kubernetes.\n\n"
      "Usage: fakefleet COMMAND [INPUT...] [FLAGS]\n"
      "       fakefleet --version\n\n"
      "Commands:\n{}\n"
      "{}\n"
      "Exit status: 0 done, 1 an expectation or gate was missed, 2 bad input or usage, 3 anything else.\n",
      table.Format(2), kAboutInput);
}

std::string CommandHelp(const Command& command) {
  std::string text = fmt::format("Usage: {}\n\n{}{}\nExamples:\n", Synopsis(command),
                                 Paragraph("", command.description), FlagSection(command.flags));
  for (const CommandExample& example : command.examples) {
    text += fmt::format("  {}:\n    {}\n", example.purpose, example.line);
  }
  return text;
}

}  // namespace fakefleet

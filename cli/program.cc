#include "cli/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <ostream>
#include <system_error>

#include "cli/command.h"
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/version.h"
#include "reports/store/errors.h"
#include "reports/text/words.h"
#include "scenarios/load.h"

namespace fakefleet {
namespace {

ExitStatus Fail(const Console& console, ExitStatus status, std::string_view message) {
  console.Complain(fmt::format("fakefleet: {}", message));
  return status;
}

ExitStatus RunCountingWarnings(const Command& command, const Arguments& arguments, Console console) {
  std::size_t warnings = 0;
  console.warning_count = &warnings;
  const ExitStatus status = command.run(arguments, console);
  if (warnings == 0 || !arguments.Has(kFailOnWarning)) return status;
  return Fail(console, std::max(status, ExitStatus::kMissed),
              fmt::format("failed by --{}, for {} above", kFailOnWarning, Counted(warnings, "warning")));
}

ExitStatus Dispatch(const std::vector<std::string>& words, const Console& console) {
  if (words.size() < 2) {
    *console.err << ProgramHelp(AllCommands());
    return ExitStatus::kBadInput;
  }
  const std::string& first = words[1];
  if (first == "--version" || first == "version") {
    console.Print(fmt::format("fakefleet {}\n", Version()));
    return ExitStatus::kDone;
  }
  const Command command = FindCommand(first == "--help" || first == "-h" ? "help" : first);
  const Arguments arguments = Parse(command, words);
  if (!arguments.Has("help")) return RunCountingWarnings(command, arguments, console);
  console.Print(CommandHelp(command));
  return ExitStatus::kDone;
}

}  // namespace

ExitStatus RunProgram(const std::vector<std::string>& words, const Console& console) {
  try {
    const ExitStatus status = Dispatch(words, console);
    if (!console.out->flush()) throw std::system_error(errno, std::generic_category(), "cannot write standard output");
    return status;
  } catch (const BadInput& input) {
    for (const InputError& error : input.errors()) console.Complain(Describe(error));
    return ExitStatus::kBadInput;
  } catch (const UsageError& error) {
    return Fail(console, ExitStatus::kBadInput, error.what());
  } catch (const ScenarioError& error) {
    return Fail(console, ExitStatus::kBadInput, error.what());
  } catch (const StoreRefused& error) {
    return Fail(console, ExitStatus::kBadInput, error.what());
  } catch (const Interrupted&) {
    return Fail(console, ExitStatus::kInterrupted, "interrupted");
  } catch (const std::bad_alloc&) {
    return Fail(console, ExitStatus::kFailure, "out of memory; try fewer nodes or pods, or a shorter run");
  } catch (const std::logic_error& error) {
    return Fail(console, ExitStatus::kFailure, fmt::format("this is a bug in fakefleet: {}", error.what()));
  } catch (const std::exception& error) {
    return Fail(console, ExitStatus::kFailure, error.what());
  }
}

}  // namespace fakefleet

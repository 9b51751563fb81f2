#include "cli/database.h"

#include "cli/interrupt.h"

namespace fakefleet {

std::optional<std::string> ChosenDatabase(const Arguments& arguments) {
  if (!arguments.Has("no-db")) return arguments.Value("db").value_or("fakefleet.db");
  if (arguments.Has("db")) throw UsageError("--db and --no-db contradict each other; leave one out");
  return std::nullopt;
}

WaitHooks ConsoleWaitHooks(const Console& console) {
  return {.announce = [&console](std::string_view notice) { console.Complain(notice); },
          .check_stop = ThrowIfInterrupted};
}

}  // namespace fakefleet

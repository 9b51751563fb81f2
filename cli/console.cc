#include "cli/console.h"

#include <ostream>

#include "reports/text/terminal.h"

namespace fakefleet {

void Console::Print(std::string_view text) const { *out << text; }

void Console::Complain(std::string_view line) const { *err << Harmless(line) + '\n'; }

void Console::Warn(std::span<const std::string> warnings) const {
  for (const std::string& warning : warnings) Complain("warning: " + warning);
}

}  // namespace fakefleet

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/completion/suggest.h"

namespace fakefleet {

// A script knows no command or flag. At each Tab it asks `fakefleet completion --suggest`, so it cannot fall behind.
struct Shell {
  std::string_view name, script;
};

std::span<const Shell> Shells();

// What the scripts read: a line with the kind, then a line for each word, with any meaning after a tab.
std::string AnswerForShell(const Suggestions& suggestions);

}  // namespace fakefleet

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.h"

namespace fakefleet {

inline constexpr std::string_view kAboutInput =
    "An INPUT is a file or folder of Kubernetes objects, traces or a Scenario; - is standard input.";

// "fakefleet run INPUT... [FLAGS]"
std::string Synopsis(const Command& command);

std::string ProgramHelp(std::span<const Command> commands);
std::string CommandHelp(const Command& command);

// fakefleet(1), in roff. It holds no date and no path, so that every build of a version gives the same page.
std::string ManualPage(std::span<const Command> commands);

}  // namespace fakefleet

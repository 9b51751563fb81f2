#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "scenarios/load.h"

// What the commands that read a scenario have in common.
namespace fakefleet {

// The command's own flags, followed by --policy, --seed, --until and --set.
std::vector<Flag> WithScenarioFlags(std::initializer_list<Flag> own);

// What those flags set, as PATH=VALUE. Of two settings for one path the later counts.
std::vector<std::string> Settings(const Arguments& arguments);

// Loads the operands with those settings, and prints the warnings. `options` says the rest.
LoadedScenario LoadInput(const Arguments& arguments, const Console& console, LoadOptions options = {});

// The loader's warnings followed by a later step's, which are printed now.
std::vector<std::string> AddWarnings(const LoadedScenario& loaded, std::span<const std::string> more,
                                     const Console& console);

// The words as one line for a shell.
std::string ShellLine(std::span<const std::string> words);

// The line that gives another command the same scenario.
std::string SameInputFor(std::string_view command, const Arguments& arguments);

}  // namespace fakefleet

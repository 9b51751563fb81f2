#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "scenarios/load.h"

// What the commands that read a scenario have in common.
namespace fakefleet {

// The command's own flags, followed by --policy, --seed, --until, --set, --allow-guesses, --fail-on-warning and
// --encoding.
std::vector<Flag> WithScenarioFlags(std::initializer_list<Flag> own);

inline constexpr std::string_view kFailOnWarning = "fail-on-warning";

Flag EncodingFlag();

// What those flags set, as PATH=VALUE. Of two settings for one path the later counts.
std::vector<std::string> Settings(const Arguments& arguments);

// The time of --at, if it is given.
std::optional<SimTime> ChosenInstant(const Arguments& arguments);

bool AllowsGuesses(const Arguments& arguments);

// `options` with the operands as its inputs, those settings, and guesses allowed if the flag says so.
LoadOptions WithInputs(const Arguments& arguments, LoadOptions options);

// Loads those, and prints the warnings.
LoadedScenario LoadInput(const Arguments& arguments, const Console& console, LoadOptions options = {});

// The same for a command that simulates. Configuration alone can be validated, but not run.
LoadedScenario LoadToSimulate(const Arguments& arguments, const Console& console, LoadOptions options);

// Throws BadInput if the scenario has neither nodes nor workloads.
void RequireSomethingToSimulate(const Scenario& scenario, std::vector<std::string> inputs);

// All of standard input, for a command that loads it more than once. Throws BadInput if it is too large to keep.
std::string KeepStandardInput(const Console& console);

// The loader's warnings followed by a later step's, which are printed now.
std::vector<std::string> AddWarnings(const LoadedScenario& loaded, std::span<const std::string> more,
                                     const Console& console);

// The words as one line for a shell.
std::string ShellLine(std::span<const std::string> words);

// The line that gives another command the same scenario.
std::string SameInputFor(std::string_view command, const Arguments& arguments);

}  // namespace fakefleet

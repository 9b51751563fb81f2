#include "cli/input.h"

#include <fmt/format.h>

#include <array>

#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

// Each is short for --set NAME=VALUE.
constexpr auto kSettingFlags = std::to_array<std::string_view>({"policy", "seed", "until"});

}  // namespace

std::vector<Flag> WithScenarioFlags(std::initializer_list<Flag> own) {
  std::vector<Flag> flags(own);
  flags.insert(flags.end(),
               {{.name = "policy", .value = "NAME", .help = "The scheduling policy (default: what the input selects)."},
                {.name = "seed", .value = "N", .help = "Seeds arrivals, durations and tie-breaks (default: 1)."},
                {.name = "until", .value = "TIME", .help = "How long the run lasts in cluster time: 90s, 1h30m, 7d."},
                {.name = "set",
                 .value = "PATH=VALUE",
                 .help = "Override a field under the Scenario's spec; list entries go by name. May be repeated.",
                 .repeats = true}});
  return flags;
}

std::vector<std::string> Settings(const Arguments& arguments) {
  std::vector<std::string> settings = arguments.Values("set");
  for (const std::string_view flag : kSettingFlags) {
    if (const auto value = arguments.Value(flag)) settings.push_back(fmt::format("{}={}", flag, *value));
  }
  return settings;
}

LoadedScenario LoadInput(const Arguments& arguments, const Console& console, LoadOptions options) {
  if (arguments.operands.empty() && !arguments.Has("set")) {
    throw UsageError(
        "no input; name files or folders, or - for standard input ('fakefleet example' lists some to try)");
  }
  options.inputs = arguments.operands;
  options.standard_input = console.in;
  options.settings = Settings(arguments);
  LoadedScenario loaded = Load(options);
  console.Warn(loaded.warnings);
  return loaded;
}

std::vector<std::string> AddWarnings(const LoadedScenario& loaded, std::span<const std::string> more,
                                     const Console& console) {
  console.Warn(more);
  std::vector<std::string> warnings = loaded.warnings;
  warnings.insert(warnings.end(), more.begin(), more.end());
  return warnings;
}

std::string ShellLine(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(ShellQuote(word));
  return line;
}

std::string SameInputFor(std::string_view command, const Arguments& arguments) {
  std::vector<std::string> words{arguments.words.front(), std::string(command)};
  for (const std::string& input : arguments.operands) {
    words.push_back(input.starts_with('-') && input != "-" ? "./" + input : input);
  }
  for (const std::string& setting : arguments.Values("set")) words.insert(words.end(), {"--set", setting});
  for (const std::string_view flag : kSettingFlags) {
    if (const auto value = arguments.Value(flag)) words.insert(words.end(), {fmt::format("--{}", flag), *value});
  }
  if (arguments.Has("contact-extenders")) words.emplace_back("--contact-extenders");
  return ShellLine(words);
}

}  // namespace fakefleet

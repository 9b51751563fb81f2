#include "cli/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <istream>
#include <utility>

#include "reports/text/terminal.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

// Each is short for --set NAME=VALUE.
constexpr auto kSettingFlags = std::to_array<std::string_view>({"policy", "seed", "until"});
constexpr std::string_view kAllowGuesses = "allow-guesses";
constexpr const char* kStandardInputName = "<stdin>";

}  // namespace

Flag EncodingFlag() {
  return {.name = "encoding",
          .value = "NAME",
          .help = "The encoding of tables that have no byte order mark, such as windows-1252 (default: UTF-8)."};
}

std::vector<Flag> WithScenarioFlags(std::initializer_list<Flag> own) {
  std::vector<Flag> flags(own);
  flags.insert(flags.end(),
               {{.name = "policy", .value = "NAME", .help = "The scheduling policy (default: what the input selects)."},
                {.name = "seed", .value = "N", .help = "Seeds arrivals, durations and tie-breaks (default: 1)."},
                {.name = "until", .value = "TIME", .help = "How long the run lasts in cluster time: 90s, 1h30m, 7d."},
                {.name = "set",
                 .value = "PATH=VALUE",
                 .help = "Override a field under the Scenario's spec; list entries go by name. May be repeated.",
                 .repeats = true},
                {.name = kAllowGuesses,
                 .help = "Go on where the input leaves open something that can change the answer, and say so first."},
                {.name = kFailOnWarning, .help = "Exit with status 1 if there is any warning. The work is still done."},
                EncodingFlag()});
  return flags;
}

std::vector<std::string> Settings(const Arguments& arguments) {
  std::vector<std::string> settings = arguments.Values("set");
  for (const std::string_view flag : kSettingFlags) {
    if (const auto value = arguments.Value(flag)) settings.push_back(fmt::format("{}={}", flag, *value));
  }
  return settings;
}

std::optional<SimTime> ChosenInstant(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.Value("at");
  if (!text) return std::nullopt;
  if (const std::optional<Duration> time = ParseTime(*text)) return SimTime{*time};
  throw UsageError(fmt::format("--at cannot be '{}'; give seconds, or a time such as 90s, 1h30m or 7d", *text));
}

bool AllowsGuesses(const Arguments& arguments) { return arguments.Has(kAllowGuesses); }

LoadOptions WithInputs(const Arguments& arguments, LoadOptions options) {
  if (arguments.operands.empty() && !arguments.Has("set")) {
    throw UsageError(
        "no input; name files or folders, or - for standard input ('fakefleet example' lists some to try)");
  }
  options.inputs = arguments.operands;
  options.settings = Settings(arguments);
  options.encoding = arguments.Value("encoding").value_or("");
  options.allow_guesses = options.allow_guesses || AllowsGuesses(arguments);
  return options;
}

LoadedScenario LoadInput(const Arguments& arguments, const Console& console, LoadOptions options) {
  options.standard_input = console.in;
  LoadedScenario loaded = Load(WithInputs(arguments, std::move(options)));
  console.Warn(loaded.warnings);
  return loaded;
}

LoadedScenario LoadToSimulate(const Arguments& arguments, const Console& console, LoadOptions options) {
  LoadedScenario loaded = LoadInput(arguments, console, std::move(options));
  RequireSomethingToSimulate(loaded.scenario, arguments.operands);
  return loaded;
}

void RequireSomethingToSimulate(const Scenario& scenario, std::vector<std::string> inputs) {
  if (!scenario.node_groups.empty() || !scenario.workloads.empty()) return;
  std::ranges::replace(inputs, "-", kStandardInputName);
  throw BadInput({{.file = fmt::to_string(fmt::join(inputs, ", ")),
                   .problem = "the input holds nothing to simulate: no nodes and no workloads",
                   .fix = "add Nodes, Pods or a Scenario with pools, such as one from `fakefleet example`"}});
}

std::string KeepStandardInput(const Console& console) {
  constexpr std::size_t kMostMebibytes = 256;
  std::string text;
  std::string block(std::size_t{64} << 10U, ' ');
  while (console.in->read(block.data(), std::ssize(block)).gcount() > 0) {
    const auto size = static_cast<std::size_t>(console.in->gcount());
    if (text.size() + size > kMostMebibytes << 20U) {
      throw BadInput({{.file = kStandardInputName,
                       .problem = fmt::format("it is past the limit of {} MiB that a sweep keeps", kMostMebibytes),
                       .fix = "save it to a file, and name that"}});
    }
    text.append(block, 0, size);
  }
  console.in->clear();  // A copy in memory may be rewound.
  return text;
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
  if (const auto encoding = arguments.Value("encoding")) words.insert(words.end(), {"--encoding", *encoding});
  if (arguments.Has("contact-extenders")) words.emplace_back("--contact-extenders");
  if (AllowsGuesses(arguments)) words.push_back(fmt::format("--{}", kAllowGuesses));
  return ShellLine(words);
}

}  // namespace fakefleet

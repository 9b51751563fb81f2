#include "cli/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <ostream>

#include "models/core/nearest.h"
#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

namespace po = boost::program_options;

std::vector<po::option> Tokenize(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  known.add_options()("help,h", "");
  for (const Flag& flag : command.flags) {
    const std::string names = flag.letter == 0 ? std::string(flag.name) : fmt::format("{},{}", flag.name, flag.letter);
    if (flag.value.empty()) {
      known.add_options()(names.c_str(), "");
    } else {
      known.add_options()(names.c_str(), po::value<std::string>(), "");
    }
  }
  constexpr int kStyle = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    const std::vector<std::string> rest(words.begin() + 2, words.end());
    return po::command_line_parser(rest).options(known).style(kStyle).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw UsageError(fmt::format("{}; see 'fakefleet help {}'", error.what(), command.name));
  }
}

[[noreturn]] void RefuseFlag(const Command& command, const std::string& token) {
  const std::string typed = token.substr(0, token.find('='));
  std::vector<std::string> spellings{"--help"};
  for (const Flag& flag : command.flags) spellings.push_back(fmt::format("--{}", flag.name));
  const auto longer = std::ranges::find_if(spellings, [&](const std::string& flag) { return flag.starts_with(typed); });
  const std::string hint = longer != spellings.end()
                               ? fmt::format("did you mean '{}'?", *longer)
                               : Hint(typed, {spellings.begin(), spellings.end()},
                                      fmt::format("'fakefleet help {}' lists them", command.name));
  throw UsageError(fmt::format("{} has no flag '{}'; {}", command.name, typed, hint));
}

std::string CheckedValue(const Flag& flag, std::string value) {
  // Boost hands `-o=json` over with its equals sign.
  if (flag.letter != 0 && value.starts_with('=')) value.erase(0, 1);
  if (value.empty() || value.starts_with("--")) {
    throw UsageError(fmt::format("--{0} needs a value: --{0} {1}", flag.name, flag.value));
  }
  if (!flag.choices.empty() && std::ranges::count(flag.choices, value) == 0) {
    throw UsageError(fmt::format("--{} cannot be '{}'; use {}", flag.name, value, fmt::join(flag.choices, " or ")));
  }
  return value;
}

}  // namespace

std::optional<std::string> Arguments::Value(std::string_view flag) const {
  const std::vector<std::string> values = Values(flag);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> Arguments::Values(std::string_view flag) const {
  const auto found = flags.find(flag);
  return found == flags.end() ? std::vector<std::string>{} : found->second;
}

std::string Hint(std::string_view word, const std::vector<std::string_view>& known, std::string_view otherwise) {
  const std::optional<std::string> nearest = Nearest(word, known);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : std::string(otherwise);
}

Arguments Parse(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments{.words = words};
  for (const po::option& option : Tokenize(command, words)) {
    if (option.unregistered) RefuseFlag(command, option.original_tokens.front());
    if (option.string_key.empty()) {
      arguments.operands.push_back(option.value.front());
      continue;
    }
    std::vector<std::string>& values = arguments.flags[option.string_key];
    const auto flag = std::ranges::find(command.flags, option.string_key, &Flag::name);
    if (flag == command.flags.end() || flag->value.empty()) continue;
    if (!flag->repeats) values.clear();
    values.push_back(CheckedValue(*flag, option.value.front()));
  }
  return arguments;
}

void Console::Print(std::string_view text) const { *out << text; }

void Console::Complain(std::string_view line) const { *err << Harmless(line) + '\n'; }

void Console::Warn(std::span<const std::string> warnings) const {
  for (const std::string& warning : warnings) Complain("warning: " + warning);
  if (warning_count != nullptr) *warning_count += warnings.size();
}

}  // namespace fakefleet

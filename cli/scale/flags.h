#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "scenarios/text/target.h"

// The values of --vary, --target and --fail-if-worse. What cannot be read throws a UsageError.
namespace fakefleet {

struct Varied {
  std::string path;
  std::vector<std::string> values;
};

// Splits at commas that are outside brackets and quotes. No value may be empty or repeated.
std::vector<std::string> SplitValues(std::string_view flag, std::string_view list);
// PATH=V1,V2
Varied ParseVaried(std::string_view text);
std::optional<double> ParseSeconds(std::string_view text);

// Each value of the flag, by ParseTarget or ParseTolerance.
template <typename Parsed>
std::vector<Parsed> ParseEach(const Arguments& arguments, std::string_view flag, Parsed (*parse)(std::string_view)) {
  std::vector<Parsed> parsed;
  for (const std::string& text : arguments.Values(flag)) {
    try {
      parsed.push_back(parse(text));
    } catch (const BadTarget& bad) {
      throw UsageError(fmt::format("--{} '{}': {}; {}", flag, text, bad.problem, bad.fix));
    }
  }
  return parsed;
}

}  // namespace fakefleet

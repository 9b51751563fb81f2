#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "reports/analysis/targets.h"

// The values of --vary and --target. What cannot be read throws a UsageError.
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

// wait_p95_s{gpus>=64}<=1h
Target ParseTarget(std::string_view text);

}  // namespace fakefleet

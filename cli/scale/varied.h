#pragma once

#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/sweep/cases.h"
#include "reports/analysis/targets.h"

// What `scale` and `capacity` share: the fields that they vary, and a look at the scenario before the sweep.
namespace fakefleet {

struct Varied {
  std::string path;
  std::vector<std::string> values;
};

// Splits at commas that are outside brackets and quotes. Throws a UsageError for an empty or repeated value.
std::vector<std::string> SplitValues(std::string_view flag, std::string_view list);
// PATH=V1,V2
Varied ParseVaried(std::string_view text);
std::optional<double> ParseSeconds(std::string_view text);

// Loads the command's input as often as needed, though standard input can be read only once.
class InputPreview {
 public:
  InputPreview(const Arguments& arguments, const Console& console);

  // With these settings after the command line's. It prints no warnings.
  [[nodiscard]] Scenario With(const std::vector<std::string>& settings) const;
  // One whose standard input is still unread.
  [[nodiscard]] const Console& console() const { return console_; }

 private:
  std::istringstream input_;
  Console console_;
  std::optional<SweepInput> loader_;
};

// wait_p95_s{gpus>=64}<=1h
Target ParseTarget(std::string_view text);

}  // namespace fakefleet

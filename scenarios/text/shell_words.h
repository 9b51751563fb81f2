#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fakefleet {

using ShellWords = std::vector<std::string>;

// The commands of a script that only runs one after another, without their quotes. Variables stay as they are written.
// Nothing if it has a pipe, a background job, a subshell, redirected input, `||` or an open quote.
std::optional<std::vector<ShellWords>> SplitPlainScript(std::string_view script);

// What follows the last slash, in the path of a program or an image.
inline std::string_view LastPartOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The value of a flag or an environment variable, as Go's strconv.ParseBool reads it.
inline std::optional<bool> ParseGoBool(std::string_view text) {
  if (text == "1" || text == "t" || text == "T" || text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "0" || text == "f" || text == "F" || text == "false" || text == "False" || text == "FALSE") return false;
  return std::nullopt;
}

}  // namespace fakefleet

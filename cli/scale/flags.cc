#include "cli/scale/flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/text/time.h"

namespace fakefleet {

std::vector<std::string> SplitValues(std::string_view flag, std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : list) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '{' || letter == '[')) ++depth;
    if (!quoted && (letter == '}' || letter == ']')) --depth;
    if (letter == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else if (letter != ' ' || !values.back().empty()) {
      values.back() += letter;
    }
  }
  for (const std::string& value : values) {
    if (value.empty()) throw UsageError(fmt::format("--{} has an empty value in '{}'; write it as A,B", flag, list));
    if (std::ranges::count(values, value) > 1)
      throw UsageError(fmt::format("--{} has '{}' twice; remove one", flag, value));
  }
  return values;
}

Varied ParseVaried(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw UsageError(fmt::format("--vary '{}' needs a path and values, as in pools.train.count=...", text));
  }
  std::string_view path = text.substr(0, equals);
  if (path.starts_with("spec.")) path.remove_prefix(path.find('.') + 1);
  if (path == "seed") throw UsageError("--vary cannot vary the seed; use --seeds");
  return {.path = std::string(path), .values = SplitValues("vary", text.substr(equals + 1))};
}

std::optional<double> ParseSeconds(std::string_view text) {
  const std::optional<Duration> time = ParseTime(text);
  return time ? std::optional(Seconds(*time)) : std::nullopt;
}

}  // namespace fakefleet

#include "cli/command.h"

#include <fmt/format.h>

#include "models/core/nearest.h"

namespace fakefleet {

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

}  // namespace fakefleet

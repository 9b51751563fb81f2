#include "cli/sweep/arms.h"

#include <fmt/format.h>

#include <set>

namespace fakefleet {

std::vector<SweepCase> Variants(const Arguments& arguments) {
  std::vector<SweepCase> variants{{.arm = "baseline"}};
  for (const std::string& text : arguments.Values("variant")) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
      throw UsageError(fmt::format("--variant '{}' is not NAME=FILE; write it as, say, larger=larger.yaml", text));
    }
    variants.push_back({.arm = text.substr(0, equals), .overlays = {text.substr(equals + 1)}});
  }
  return variants;
}

std::vector<SweepCase> UnderPolicies(const std::vector<SweepCase>& inputs, const std::vector<std::string>& policies) {
  std::vector<SweepCase> arms;
  for (const SweepCase& input : inputs) {
    if (policies.empty()) arms.push_back(input);
    const bool is_unchanged = input.overlays.empty() && input.settings.empty();
    for (const std::string& policy : policies) {
      SweepCase& arm = arms.emplace_back(input);
      arm.arm = is_unchanged ? policy : fmt::format("{}/{}", input.arm, policy);
      arm.settings.push_back("policy=" + policy);
    }
  }
  for (std::size_t i = 0; i < arms.size(); ++i) arms[i].number = i;
  std::set<std::string> names;
  for (const SweepCase& arm : arms) {
    if (!names.insert(arm.arm).second) {
      throw UsageError(
          fmt::format("'{}' is in the comparison twice; give each policy and variant its own name", arm.arm));
    }
  }
  return arms;
}

}  // namespace fakefleet

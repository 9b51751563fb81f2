#include "cli/sweep/cases.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "cli/extenders/client.h"
#include "cli/input.h"
#include "sim/policies.h"

namespace fakefleet {
namespace {

// The second case would find a pipe empty.
void RefusePipes(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
      throw UsageError(fmt::format(
          "{} is a pipe, and a sweep reads its files more than once; save it to a file, or give the input as -", path));
    }
  }
}

}  // namespace

SweepInput::SweepInput(const Arguments& arguments, const Console& console)
    : options_(WithInputs(arguments, LoadOptionsForExtenders(arguments))) {
  RefusePipes(arguments.operands);
  if (std::ranges::count(arguments.operands, "-") > 0) standard_input_ = KeepStandardInput(console);
}

std::vector<std::string> SweepInput::SettingsOf(const SweepCase& sweep_case) const {
  std::vector<std::string> settings = options_.settings;
  settings.insert(settings.end(), sweep_case.settings.begin(), sweep_case.settings.end());
  return settings;
}

std::shared_ptr<const LoadedScenario> SweepInput::Load(const SweepCase& sweep_case) const {
  RefusePipes(sweep_case.overlays);
  std::istringstream standard_input(standard_input_);
  LoadOptions options = options_;
  options.standard_input = &standard_input;
  options.settings = SettingsOf(sweep_case);
  options.overlays = sweep_case.overlays;
  options.trace_edits = true;
  auto loaded = std::make_shared<LoadedScenario>(fakefleet::Load(options));
  RequireSomethingToSimulate(loaded->scenario, options.inputs);
  CheckPolicyName(loaded->scenario.policy, loaded->scenario.policy_source);
  loaded->scenario.expectations.clear();
  return loaded;
}

CheckedCase::CheckedCase(const SweepInput& input, const SweepCase& sweep_case,
                         std::shared_ptr<const LoadedScenario> loaded, bool keep)
    : input_(&input),
      case_(&sweep_case),
      digest_(loaded->digest),
      first_seed_(loaded->scenario.seed),
      loaded_(keep ? std::move(loaded) : nullptr) {}

std::shared_ptr<const LoadedScenario> CheckedCase::Take() {
  const std::scoped_lock lock(mutex_);
  if (!loaded_) loaded_ = input_->Load(*case_);
  if (loaded_->digest != digest_) {
    loaded_.reset();
    throw std::runtime_error("the input has changed since the sweep began");
  }
  return --reserved_ == 0 ? std::exchange(loaded_, nullptr) : loaded_;
}

}  // namespace fakefleet

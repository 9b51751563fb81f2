#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cli/command.h"
#include "reports/store/store.h"
#include "scenarios/load.h"

namespace fakefleet {

// One scenario of a sweep, which is run once for each seed.
struct SweepCase {
  std::uint64_t number = 0;  // Unique in the sweep, and the same whenever the command is repeated.
  std::string arm;
  GridPoint point;
  std::vector<std::string> settings;  // PATH=VALUE, after those of the command line.
  std::vector<std::string> overlays;  // As LoadOptions::overlays.
};

// A sweep's input, which is loaded once for each case, on any thread.
class SweepInput {
 public:
  // Reads standard input now, if it is an operand.
  SweepInput(const Arguments& arguments, const Console& console);

  // The command line's and the case's.
  [[nodiscard]] std::vector<std::string> SettingsOf(const SweepCase& sweep_case) const;
  // A look at the scenario before the sweep, with these settings after the command line's. It prints no warnings.
  [[nodiscard]] Scenario With(const std::vector<std::string>& settings) const {
    return Load({.settings = settings})->scenario;
  }
  // Without its expectations. Throws for bad input, which includes an unknown policy.
  [[nodiscard]] std::shared_ptr<const LoadedScenario> Load(const SweepCase& sweep_case) const;

 private:
  LoadOptions options_;
  std::string standard_input_;
};

// A case that is known to load. Its seeds share one scenario, which is in memory only while they need it.
class CheckedCase {
 public:
  // Unless it is to `keep` the scenario, it loads it again when the time comes. Both arguments must outlive it.
  CheckedCase(const SweepInput& input, const SweepCase& sweep_case, std::shared_ptr<const LoadedScenario> loaded,
              bool keep);

  [[nodiscard]] const SweepCase& definition() const { return *case_; }
  [[nodiscard]] const std::string& digest() const { return digest_; }
  [[nodiscard]] std::uint64_t first_seed() const { return first_seed_; }

  // Call Reserve once for each later call of Take, which any thread may make.
  void Reserve() { ++reserved_; }
  std::shared_ptr<const LoadedScenario> Take();

 private:
  const SweepInput* input_;
  const SweepCase* case_;
  std::string digest_;
  std::uint64_t first_seed_;
  std::mutex mutex_;
  std::shared_ptr<const LoadedScenario> loaded_;
  std::uint64_t reserved_ = 0;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/sweep/cases.h"
#include "cli/sweep/in_order.h"
#include "cli/sweep/status.h"

namespace fakefleet {

struct PlannedRun {
  CheckedCase* source = nullptr;
  std::uint64_t index = 0, seed = 0;
};

// Makes a sweep's runs, stores them, and counts how they end. What it is given must outlive it.
class SweepRunner {
 public:
  SweepRunner(const Arguments& arguments, const Store& store, SweepStatus& status)
      : arguments_(&arguments), store_(&store), status_(&status) {}

  // Prints it, and stores it with every later run.
  void AddWarning(const std::string& warning);

  // Simulates, on any thread; the conclusion stores the run, with the parameters, command line and place of `asked`.
  // An interruption, or a database that cannot be written, ends the sweep. Anything else ends only this run.
  Conclusion Attempt(const PlannedRun& run, const RunInfo& asked);

  [[nodiscard]] std::uint64_t made() const { return made_; }
  [[nodiscard]] std::uint64_t failed() const { return failed_; }
  [[nodiscard]] std::uint64_t refused() const { return refused_; }  // Those that failed for a mistake in the input.

 private:
  Conclusion Make(const PlannedRun& run, const RunInfo& asked);
  Conclusion Failure(const PlannedRun& run, std::string_view cause, bool is_refused);

  const Arguments* arguments_;
  const Store* store_;
  SweepStatus* status_;
  std::vector<std::string> warnings_;
  std::uint64_t made_ = 0, failed_ = 0, refused_ = 0;
  bool has_store_failed_ = false;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>

#include "models/results/records.h"
#include "models/results/run_result.h"
#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"

namespace fakefleet {

// The scenario is well formed but cannot be run as asked, for instance under an unknown policy. It is the user's
// mistake, and the text says what to do.
class ScenarioError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Progress {
  SimTime now{};
  std::uint64_t jobs_submitted = 0, pods_bound = 0, pods_pending = 0;
  std::optional<double> part_done;  // 0 to 1, where that can be told.
};

class ExtenderClient;

struct RunOptions {
  // Checks every decision against a plain scan of all nodes, and the books after every instant. A difference throws
  // std::logic_error; the results do not change.
  bool verify = false;
  // Called every few thousand steps. It may throw to abandon the run.
  std::function<void(const Progress&)> on_progress;
  // How to reach scheduler extenders. Without one, none is contacted.
  ExtenderClient* extender_client = nullptr;
};

// Runs the scenario to its end. The same scenario always gives the same records. Runs share no state.
RunResult Simulate(const Scenario& scenario, const RunOptions& options, Recorder& recorder);

// The nodes and pods that the scenario expands to, with nothing simulated.
Snapshot Expand(const Scenario& scenario);

// The nodes, and the pods submitted so far, once everything due up to `time` has happened.
Snapshot SnapshotAt(const Scenario& scenario, SimTime time);

}  // namespace fakefleet

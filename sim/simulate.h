#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/results/records.h"
#include "models/results/run_result.h"
#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"

namespace fakefleet {

struct Progress {
  SimTime now{};
  std::uint64_t jobs_submitted = 0, pods_bound = 0, pods_pending = 0;
  std::optional<double> part_done;  // 0 to 1, where that can be told.
};

class ExtenderClient;
struct PluginSpec;

struct RunOptions {
  // Checks every decision against a plain scan of all nodes, and the bookings after every instant. A difference throws
  // std::logic_error; the results do not change.
  bool verify = false;
  // No work ends, no deadline passes, and nothing fails or arrives after the first instant. What has begun by then,
  // such as a bind or a grace period, runs its course.
  bool holds_still = false;
  // Called every few thousand steps. It may throw to abandon the run.
  std::function<void(const Progress&)> on_progress;
  // How to reach scheduler extenders. Without one, none is contacted.
  ExtenderClient* extender_client = nullptr;
  // Scheduler plugins that run after the built-in ones. They must outlive the run.
  std::vector<const PluginSpec*> plugins;
};

// Runs the scenario to its end. The same scenario always gives the same records. Runs share no state.
RunResult Simulate(const Scenario& scenario, const RunOptions& options, Recorder& recorder);

// The nodes and pods that the scenario expands to, with nothing simulated.
Snapshot Expand(const Scenario& scenario);

// The nodes, and the pods submitted so far, once everything due up to `time` has happened.
Snapshot SnapshotAt(const Scenario& scenario, SimTime time);

// The parts of cards that some like pods of a workload may be given.
struct OfferedParts {
  const Workload* workload = nullptr;
  std::string pods;  // Which of the workload's. It is the same in scenarios that differ in other things.
  // For each part, in words, its share of the devices that the pods could get. Never empty.
  std::map<std::string, double> shares;
  bool are_all_whole = true;
};

// For the pods that use GPUs and have work to finish, at the start or after an event. They point into the scenario.
std::vector<OfferedParts> PartsOnOffer(const Scenario& scenario);

}  // namespace fakefleet

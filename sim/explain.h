#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/results/explanation.h"
#include "models/results/job_explanation.h"
#include "models/scenario/scenario.h"
#include "sim/simulate.h"

namespace fakefleet {

enum class WhichAttempt : std::uint8_t { kFirst, kLast };

// All of these explain a dump as it stands, unless the scenario asks for its future.

// Runs the scenario and tells what the scheduler made of one pod, NAMESPACE/NAME. The last attempt of a pod that stays
// Pending is made at the end of the run. If there is no such pod, throws a ScenarioError that names the nearest.
PodExplanation ExplainPod(const Scenario& scenario, std::string_view pod, WhichAttempt which,
                          const RunOptions& options = {});

struct ChosenPod {
  PodExplanation explanation;          // With nothing but warnings if there is no such pod.
  std::vector<PendingReason> pending;  // As in RunResult.
};

// The same for a pod that is Pending for the commonest reason, or else for one that fails on its node.
ChosenPod ExplainSomePod(const Scenario& scenario, WhichAttempt which, const RunOptions& options = {});

// Runs the scenario and tells how one job, NAMESPACE/NAME, ends. If its pods are left waiting, it tries changes, each
// in a run of its own. If there is no such job, throws a ScenarioError that names the nearest.
JobExplanation ExplainJob(const Scenario& scenario, std::string_view job, const RunOptions& options = {});

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <optional>

#include "sim/control/controllers/job_controller.h"
#include "sim/control/nodes/gpu_faults.h"
#include "sim/control/nodes/node_events.h"
#include "sim/control/pod_lifecycle.h"
#include "sim/engine/expectations.h"
#include "sim/policy/policy_table.h"
#include "sim/simulate.h"

namespace fakefleet {

// One run: it owns all the parts and connects them.
class Engine {
 public:
  // The scenario, the recorder and the observer must outlive it.
  Engine(const Scenario& scenario, RunOptions options, Recorder& recorder, AttemptObserver* observer = nullptr);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Runs to `until`, or without one until nothing is left to happen. Call it once.
  void Run(std::optional<Duration> until);
  // Writes the rows of all that has not ended. The cluster stays as it is, to be looked at.
  RunResult Finish();

  [[nodiscard]] const RunContext& context() const { return context_; }
  [[nodiscard]] Slots& slots() { return slots_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] Framework& framework() { return framework_; }
  [[nodiscard]] const Sampling& sampling() const { return sampling_; }

 private:
  void Step();
  void AssessDemand();

  const Scenario& scenario_;
  RunOptions options_;
  std::uint32_t steps_ = 0;
  EventLoop loop_;
  Cluster cluster_;
  Catalog catalog_;
  JobTable job_table_;
  Waits waits_{job_table_, loop_};
  Journal journal_;
  Ledger ledger_;
  Framework framework_;
  Slots slots_;
  Demand demand_;
  RunContext context_;
  Sampling sampling_;
  PodLifecycle lifecycle_;
  JobController jobs_;
  NodeEvents node_events_;
  GpuFaults gpu_faults_;
  Policy policy_;
  Expectations expectations_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/control/controllers/job_controller.h"
#include "sim/control/nodes/gpu_faults.h"
#include "sim/control/nodes/node_events.h"
#include "sim/control/nodes/repair_watch.h"
#include "sim/control/pod_lifecycle.h"
#include "sim/engine/expectations.h"
#include "sim/policy/policy.h"
#include "sim/simulate.h"

namespace fakefleet {

class Engine;

// Pauses a run in the middle of an instant, at each of the scheduler's attempts at a pod of one name. Nothing has been
// booked or evicted for the pod yet. The run goes on when the call returns. Either call may be null.
struct AttemptPause {
  std::string pod;  // NAMESPACE/NAME
  std::function<void(Engine&, PodId)> before;
  std::function<void(Engine&, PodId, std::optional<NodeId> chosen, const std::optional<Preemption>&)> after;
};

// Pods that are not bound yet, all for one reason.
struct PendingGroup {
  std::string reason, message;
  std::vector<PodId> pods;
};

// One run: it owns all the parts and connects them. It can be paused and asked about its state, and the rows that it
// writes are the same whether it was or not.
class Engine : private AttemptObserver {
 public:
  // The scenario and the recorder must outlive it. It stands before the first instant.
  Engine(const Scenario& scenario, RunOptions options, Recorder& recorder, AttemptPause pause = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Pauses between two instants, as soon as the condition holds. Returns false if the run ends first.
  bool RunUntil(const std::function<bool()>& is_reached);
  // Pauses once all that is due up to `time` has happened.
  void RunUntil(SimTime time) {
    RunUntil([&] { return loop_.next() > time; });
  }
  // In place of running: creates the pods of the first instant, but lets the policy place and evict none. A dump then
  // stands as it was taken. Only questions may follow.
  void TakeStock();
  // Runs to the end, and writes the rows of all that has not ended. The cluster stays as it is. Call it once.
  RunResult Finish();

  // The reason and the message that a pod which is not bound would get now. Ask between instants.
  std::pair<std::string, std::string> WhyPending(PodId id);
  // The same if something other than the nodes holds the pod back, which takes no scan of them.
  std::optional<std::pair<std::string, std::string>> WhyHeldBack(PodId id);
  // WhyPending for all such pods, for which the nodes are scanned once for each shape.
  std::vector<PendingGroup> PendingPods();
  // The pods that do not exist because the API server refuses them, by job and role.
  [[nodiscard]] std::vector<RefusedPods> Refused() const { return admission().Refused(); }

  // For other questions. They may fill caches and add shapes, and may book pods only in a Probe.
  [[nodiscard]] const RunContext& context() const { return context_; }
  [[nodiscard]] const ApiAdmission& admission() const { return lifecycle_.admission(); }
  [[nodiscard]] const Kubelets& kubelets() const { return lifecycle_.kubelets(); }
  [[nodiscard]] Throttles* throttles() { return throttles_.get(); }
  [[nodiscard]] Slots& slots() { return slots_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] Framework& framework() { return framework_; }
  [[nodiscard]] const Sampling& sampling() const { return sampling_; }

 private:
  void BeforeAttempt(PodId pod) override;
  void AfterAttempt(PodId pod, std::optional<NodeId> chosen, const std::optional<Preemption>& preemption) override;

  // Fires the next timers and schedules. Returns false if the run is over.
  bool Advance();
  void ReportProgress();
  void AssessDemand();
  // Adds up the pods afresh and checks that the bookings and the ledger agree, and are within bounds. For `--verify`.
  void Audit() const;
  // Gives each Pending pod its message, which is never built during the run. Returns the reasons, commonest first.
  std::vector<PendingReason> RecordPendingPods();

  const Scenario& scenario_;
  RunOptions options_;
  AttemptPause pause_;
  std::uint32_t steps_ = 0;
  bool is_over_ = false;
  EventLoop loop_{options_.holds_still};
  PluginRegistry registry_{options_.plugins};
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
  std::unique_ptr<Throttles> throttles_;  // Null under an ideal control plane.
  PodLifecycle lifecycle_;
  JobController jobs_;
  NodeEvents node_events_;
  GpuFaults gpu_faults_;
  RepairWatch repairs_{context_};
  Policy policy_;
  Expectations expectations_;
};

// Throws ScenarioError if the run has come to rest on a guess that the scenario does not allow.
void RefuseGuesses(const Scenario& scenario, const RunResult& result);

}  // namespace fakefleet

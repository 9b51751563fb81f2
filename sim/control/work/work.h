#pragma once

#include <cstdint>
#include <functional>

#include "sim/control/run_context.h"
#include "sim/control/work/pace.h"

namespace fakefleet {

// Moves jobs' work on at the speed of their placement, keeps it at checkpoints, and tells the ledger what came of it.
class Work {
 public:
  Work(const RunContext& context, const Kubelets& kubelets, std::function<void(JobId)> on_done);
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;

  // All the job's pods run. After a restart it first spends its restart cost.
  void Begin(JobId id);
  // It falls back to its last checkpoint. Neither this nor Keep needs the job to be working.
  void Lose(JobId id);
  // It stops, and what it has done counts as kept.
  void Keep(JobId id);
  // As Keep, but at the end of the run, where the levels must show it still working.
  void Close(JobId id);
  // The pods that share the cards of these devices have changed.
  void Repace(NodeId node, DeviceSetId devices);

 private:
  [[nodiscard]] const Workload& WorkloadOf(const Job& job) const { return *context_.catalog[job.series].workload; }
  void PrefetchFinishes() const;
  void Resume(JobId id);
  void WarnOfUnknownSpeed(const Job& job);
  void SetSpeed(JobId id);
  void FitWorkTo(double throughput, Job& job) const;
  void RecordLosses(const Job& job);
  void Settle(Job& job);
  void Spend(Job& job, SimTime until);
  void Save(Job& job) const;
  void Stop(Job& job);

  RunContext context_;
  const Kubelets& kubelets_;
  Pace pace_;
  std::function<void(JobId)> on_done_;
  TimerKind is_ready_, is_done_;
  std::uint32_t attempts_ = 0;
  bool has_warned_of_speed_ = false;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <optional>

#include "sim/run/arrivals.h"
#include "sim/run/job_statistics.h"
#include "sim/run/pod_lifecycle.h"

namespace fakefleet {

// Submits jobs as they arrive, follows their work and ends them.
class Jobs : public PodOwner {
 public:
  Jobs(const RunContext& context, PodLifecycle& lifecycle);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;

  void OnPodRunning(PodId pod) override;
  void OnPodStopping(PodId pod) override;
  void OnPodStopped(PodId pod) override;

  [[nodiscard]] std::uint64_t submitted() const { return statistics_.submitted(); }
  [[nodiscard]] std::optional<std::uint64_t> total() const { return arrivals_.total(); }

  // Writes the rows of the jobs and pods that are left, and the metrics of all.
  void Close(Metrics& metrics);

 private:
  void Submit(const JobArrival& arrival);
  void RecordFinishedBefore(const Job& job);
  void CreatePod(JobId id, const PodHistory& history);
  void End(JobId id, PodPhase state);
  void Record(const Job& job, PodPhase state);

  RunContext context_;
  PodLifecycle& lifecycle_;
  Arrivals arrivals_;
  JobStatistics statistics_;
  TimerKind jobs_arrive_, work_is_done_;
  std::uint32_t attempts_ = 0;
  std::uint64_t succeeded_before_ = 0, failed_before_ = 0;
};

}  // namespace fakefleet

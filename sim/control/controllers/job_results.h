#pragma once

#include <cstdint>

#include "sim/control/run_context.h"
#include "sim/ledger/job_statistics.h"

namespace fakefleet {

// Writes each job's row, and keeps the statistics of all.
class JobResults {
 public:
  explicit JobResults(const RunContext& context)
      : context_(context),
        statistics_(SimTime{context.cluster.scenario().warmup}, context.catalog.gpu_resources().size()) {}

  void Submitted(const Job& job) { statistics_.Submitted(job, context_.catalog[job.series]); }
  // Once for each job or group: when it ends, or else when the run does. It asks for its series' GPUs so many `times`
  // at once. Returns true if it wrote no row because that of its one pod, which is still to come, says it all.
  bool Record(JobId id, PodPhase state, std::int64_t times);
  // For a pod that a dump shows as ended.
  void RecordFinishedPod(JobSeriesId id);
  void Report(RunResult& result);

  [[nodiscard]] const JobStatistics& statistics() const { return statistics_; }

 private:
  RunContext context_;
  JobStatistics statistics_;
  std::uint64_t succeeded_before_ = 0, failed_before_ = 0;
};

}  // namespace fakefleet

#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "models/results/job_explanation.h"
#include "sim/engine/engine.h"
#include "sim/explain/job_fates.h"

namespace fakefleet {

// A finished run in which one job was watched. The cluster stands as it did at the end.
class JobRun : private NullRecorder {
 public:
  // The scenario must outlive it. The job is NAMESPACE/NAME.
  JobRun(const Scenario& scenario, const RunOptions& options, std::string_view job);

  [[nodiscard]] Engine& engine() { return *engine_; }
  // Null if the run had no such job.
  [[nodiscard]] const JobSeries* series() const { return series_; }
  // Its state, times and pods.
  [[nodiscard]] const JobExplanation& story() const { return story_; }
  [[nodiscard]] bool IsOurs(const Job& job) const { return IsOurs(job.series, job.copy); }
  // Whether it has started, and none of its pods is left waiting.
  [[nodiscard]] bool StartsWhole() const;
  // The other jobs that fare worse here than in that run, in words.
  [[nodiscard]] std::string Hurts(JobRun& before);

 private:
  using NullRecorder::Record;
  void Record(const JobRecord& job) override;
  void OnPod(const PodRecord& pod);
  void ListRoles();
  [[nodiscard]] bool IsOurs(JobSeriesId series, std::uint32_t copy) const;

  std::optional<Engine> engine_;
  std::map<JobSeriesId, std::uint32_t> copies_;  // Which copy of each series would have the job's name.
  const JobSeries* series_ = nullptr;
  JobExplanation story_;
  JobFates fates_;
  JobFates::Key key_;
  std::map<std::pair<const Role*, std::uint32_t>, JobPod> pods_;  // By replica.
};

}  // namespace fakefleet

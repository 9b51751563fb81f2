#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/engine/engine.h"

namespace fakefleet {

// A job's series and copy. A change to the scenario keeps both.
using JobKey = std::pair<JobSeriesId, std::uint32_t>;

inline JobKey KeyOf(const Job& job) { return {job.series, job.copy}; }
inline JobKey KeyOf(const PodRecord& pod, const Catalog& catalog) { return {catalog[pod.series].job_series, pod.copy}; }
// NAMESPACE/NAME
std::string NameOf(JobKey job, const Catalog& catalog);

// What `explain` is asked about, as NAMESPACE/NAME: a pod, a job, or, with neither, any pod.
struct Subject {
  std::string pod, job;
};

// How a job fared, so that a change can be told whom it hurts.
struct JobOutcome {
  JobKey job;
  std::uint32_t failed = 0, pending = 0;  // Pods. An evicted one has failed.
  Duration wait{};                        // The longest of a pod that got a node.
};

// A finished run, with the rows of its subject. The engine stands as it did at the end.
class WatchedRun : private NullRecorder {
 public:
  struct PodRow : PodRecord {
    NodeKindId node_kind{};  // When the row was written.
  };

  // The scenario must outlive it.
  WatchedRun(const Scenario& scenario, const RunOptions& options, Subject subject, AttemptPause pause = {});

  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] const RunContext& context() const { return engine_.context(); }
  [[nodiscard]] const RunResult& result() const { return result_; }
  [[nodiscard]] const std::vector<JobOutcome>& outcomes() const { return outcomes_; }  // Sorted by job.
  [[nodiscard]] const std::deque<PodRow>& pods() const { return pods_; }               // As they were written.

  // If the subject is a job: its row, unless the run had no such job; and the last pod of each role and replica.
  [[nodiscard]] const std::optional<JobRecord>& job() const { return job_; }
  [[nodiscard]] const auto& replicas() const { return replicas_; }
  // Whether it has started, and none of its pods is left waiting.
  [[nodiscard]] bool JobStartsWhole() const;
  // For each limit of the control plane that held the subject's pods up noticeably, a cause that says so.
  [[nodiscard]] std::vector<std::string> HoldUps() const;

 private:
  using NullRecorder::Record;
  void Record(const JobRecord& job) override;
  void Record(const PodRecord& pod) override;
  RunResult Run();
  void NoteHoldUp(PodId id, const ComponentUse& limit, Duration lost);
  [[nodiscard]] bool IsSubject(JobKey job) const;

  Subject subject_;
  std::uint64_t copy_;  // The number that the job's name ends in.
  std::vector<JobOutcome> outcomes_;
  std::deque<PodRow> pods_;
  std::optional<JobRecord> job_;
  bool is_refused_ = false;  // Some of its pods are, at the end.
  std::map<std::pair<const Role*, std::uint32_t>, PodRecord> replicas_;
  std::map<std::string, Duration> hold_ups_;  // The longest, by component.
  Engine engine_;
  RunResult result_;
};

}  // namespace fakefleet

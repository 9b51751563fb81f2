#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "models/scenario/scenario.h"
#include "reports/analysis/job_groups.h"

namespace fakefleet {

// Judges the entries of `expect` that are targets or name a job, from the records on their way to another recorder.
class RecordExpectations final : public Recorder {
 public:
  static bool AreIn(const Scenario& scenario);

  // Both must outlive it.
  RecordExpectations(const Scenario& scenario, Recorder& next);

  void Record(const NodeSeriesRecord& nodes) override { Pass(nodes); }
  void Record(const JobSeriesRecord& jobs) override;
  void Record(const JobNameRecord& name) override;
  void Record(const PodSeriesRecord& pods) override;
  void Record(const DeviceSetRecord& devices) override { Pass(devices); }
  void Record(const MessageRecord& message) override { Pass(message); }
  void Record(const PodRecord& pod) override;
  void Record(const JobRecord& job) override;
  void Record(const EventRecord& event) override { Pass(event); }
  void Record(const SampleRecord& sample) override { Pass(sample); }

  // Once, after the run. It fills in those entries of `result.expectations`.
  void Judge(RunResult& result);

 private:
  template <typename Any>
  void Pass(const Any& record) {
    next_->Record(record);
    outcomes_->Record(record);
  }
  void NoteJob(JobSeriesId series, std::uint32_t copy, PodPhase state);
  [[nodiscard]] ExpectationResult CheckJob(const JobExpectation& claim) const;

  const Scenario* scenario_;
  Recorder* next_;
  std::unique_ptr<OutcomeSink> outcomes_;
  IdVector<JobSeriesId, JobSeriesRecord> series_;
  IdVector<PodSeriesId, JobSeriesId> series_of_pods_;
  std::map<std::pair<JobSeriesId, std::uint32_t>, std::string> own_names_;
  // Of the jobs that entries name. Kinds, and a trace's rows, may share a name.
  std::map<std::string, std::vector<PodPhase>> states_;
};

}  // namespace fakefleet

#pragma once

#include "models/results/records.h"

namespace fakefleet {

// Tells the jobs of a run that ended before its dump was taken. They are recorded as ending, unstarted, in the instant
// that they arrive, and count for nothing. It must be shown each series before its pods and jobs.
class EndedJobs {
 public:
  void Note(const JobSeriesRecord& jobs) {
    series_.Reach(jobs.id) = {.may_be_from_dump = jobs.workload.empty(), .is_bare_pod = jobs.kind == "Pod"};
  }
  void Note(const PodSeriesRecord& pods) { job_series_.Reach(pods.id) = pods.job_series; }

  [[nodiscard]] JobSeriesId SeriesOf(const PodRecord& pod) const { return job_series_[pod.series]; }

  // For a pod that is a whole job. One that ends on arrival during the run has a JobRecord instead.
  [[nodiscard]] bool Has(const PodRecord& pod) const {
    return pod.finished == pod.submitted && series_[SeriesOf(pod)].may_be_from_dump;
  }
  [[nodiscard]] bool Has(const JobRecord& job) const {
    const Series& series = series_[job.series];
    return job.finished == job.submitted && job.started == kNever && series.may_be_from_dump && !series.is_bare_pod;
  }

 private:
  struct Series {
    bool may_be_from_dump = false, is_bare_pod = false;
  };

  IdVector<JobSeriesId, Series> series_;
  IdVector<PodSeriesId, JobSeriesId> job_series_;
};

}  // namespace fakefleet

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/target.h"
#include "reports/store/reader.h"

namespace fakefleet {

// What like jobs have in common.
struct JobKind {
  double gpus = 0;
  std::string namespace_name, queue, workload;
  std::string resource;  // The GPU resource of which they ask for most.
};

// The jobs of a run that count for its waits: those after the warmup.
struct JobOutcomes {
  struct Job {
    std::uint32_t kind = 0;
    bool started = false, completed = false, failed = false;
    bool has_wait = true;          // False for a job that was never queued, such as a DaemonSet.
    bool is_left_waiting = false;  // It was queued when the run ended, and has its wait so far.
    bool is_meant_to_end = false;  // It is one of the FiniteJobs.
    double submitted_s = 0, wait_s = 0, completion_s = 0;
  };
  std::vector<JobKind> kinds;
  std::vector<Job> jobs;
};

// The jobs that have a duration, which records do not say: the names of workloads, and NAMESPACE/NAME of manifests.
using FiniteJobs = std::set<std::string>;

// Gathers the outcomes from a run's records.
class OutcomeSink : public NullRecorder {
 public:
  // Once, after the last record.
  virtual JobOutcomes Take() = 0;
};
std::unique_ptr<OutcomeSink> MakeOutcomeSink(Duration warmup, FiniteJobs finite);

JobOutcomes ReadJobOutcomes(const StoreReader& store, const StoredRun& run, FiniteJobs finite = {});

// kJobMetrics, of the jobs whose kind is wanted. There are no waits unless one that has a wait started.
Metrics MetricsOf(const JobOutcomes& outcomes, const std::function<bool(const JobKind&)>& wanted);

struct JobGroup {
  std::string name;  // "8 GPUs", or the queue, namespace, workload or resource.
  Metrics metrics;
};

// `by` is gpus, queue, namespace, workload or resource. Sizes come in ascending order, names alphabetically.
// Only groups that have jobs are listed. Jobs without a queue are in "(no queue)", and likewise for the last two.
std::vector<JobGroup> GroupJobs(const JobOutcomes& outcomes, std::string_view by);

}  // namespace fakefleet
